"""The ways to a landmark that every window offers: Wikimedia Commons and the demo."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QSpinBox

from partlens.exchange.options import MOST_DOWNLOADS, MOST_LEVELS, CommonsOptions
from partlens.worker.site_requests import ImportCommons
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Dialog
from partlens_explorer.panels.importing import in_window_of, show_import_report
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import choices, form, label

_CONTACT = "commons/contact"
_ABOUT = (
    "Downloads a category's photos and those of its subcategories, with captions, authors and licences. "
    "Wikimedia asks who is downloading, so the contact is sent with each request. Importing again carries on."
)


class CommonsDialog(Dialog):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Import from Wikimedia Commons", "Download")
        self._shell, usual = shell, CommonsOptions()
        self.category = QLineEdit(placeholderText="Its name, such as Lincoln Cathedral, or its page's address")
        self.contact = QLineEdit(str(shell.home.settings.value(_CONTACT, "")), placeholderText="E-mail or user page")
        self.landmark = QLineEdit(placeholderText="The category's name, or type another")
        self.levels = QSpinBox(maximum=MOST_LEVELS, value=usual.depth, suffix=" levels of subcategories")
        self.limit = QSpinBox(minimum=1, maximum=MOST_DOWNLOADS, value=usual.limit, singleStep=100, suffix=" photos")
        fits = (shell.kind == "landmarks" or shell.project.is_empty) and not shell.home.is_demo(shell.project.root)
        own = {f"This project ({shell.project.root.name})": False} if fits else {}
        self.into = choices("Project", own | {"A new project": True})
        fields = {"Category": self.category, "Contact": self.contact, "Landmark": self.landmark}
        self.fill(
            label(_ABOUT, "muted", wrap=True),
            form({**fields, "Depth": self.levels, "At most": self.limit, "Into": self.into}),
            width=540,
        )
        for field in (self.category, self.contact):
            field.textChanged.connect(self._check)
        self.accepted.connect(self._start)
        self._check()
        self.category.setFocus()

    def _check(self) -> None:
        self.go.setEnabled(bool(self.category.text().strip() and self.contact.text().strip()))

    def _start(self) -> None:
        shell, category, landmark = self._shell, self.category.text().strip(), self.landmark.text().strip()
        options = CommonsOptions(self.contact.text().strip(), self.levels.value(), self.limit.value(), landmark or None)
        shell.home.settings.setValue(_CONTACT, options.contact)

        def download(window: Shell) -> None:
            request = ImportCommons(window.project.root, category, options)
            window.jobs.start(request, "Asking Wikimedia Commons", partial(show_import_report, window))

        name = re.sub(r"\W+", "-", landmark or category.rpartition(":")[2])[:60]
        root = shell.home.project_for(Path("/commons", name), "landmarks") if self.into.currentData() else None
        in_window_of(shell, "landmarks", root, download)


def install(shell: Shell) -> None:
    demo = shell.home.landmark_demo
    shell.commands.add(
        Action(
            "landmark-demo",
            "Open the landmark demo",
            "File/projects",
            "Ctrl+Alt+O",
            "Generated cathedrals, with photos, captions and reconstructions",
            lambda: in_window_of(shell, "landmarks", demo, lambda _: None),
            enabled=lambda: shell.project.root != demo,
        ),
        Action(
            "commons",
            "Import from Wikimedia Commons…",
            "File/exchange",
            "Ctrl+Shift+W",
            "Download a category of photos as a landmark",
            lambda: CommonsDialog(shell).open(),
            "web",
        ),
    )
