"""Build: its options, and the Views tab that shows what it made of the open item."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QImage, QPixmap, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QLayout, QLineEdit, QSpinBox, QStackedWidget, QWidget

from partlens.shapes.built import MOST_CAMERAS, SIZES, BuildOptions, saved_options, stored_description, stored_views
from partlens.shapes.describe import Description
from partlens.shapes.describe_vision import DEFAULT_CAPTIONER
from partlens.shapes.views import camera_ring
from partlens.worker.requests import Build
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Dialog
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    EmptyState,
    action_button,
    chip,
    choices,
    clear,
    column,
    count,
    eliding,
    form,
    heading,
    label,
    row,
    scrolling,
)
from partlens_explorer.state.colouring import part_swatch

if TYPE_CHECKING:
    from partlens.shapes.build import BuildReport

_PALETTES = {
    "Each part in its own colour": "fixed",
    "Colours that differ by item, and that captions name": "seeded",
    "The object's real colours": "real",
}
_DESCRIBERS = {"Measure each part (no download)": False, "Also ask a vision-language model": True}
_VIEW_SIZE = 92
_VIEWS_A_ROW = 3


def _start(shell: Shell, options: BuildOptions | None = None) -> None:
    def finish(report: "BuildReport") -> None:
        shell.notices.tell(
            f"Rendered {report.rendered:,} and described {report.described:,} of {count(report.items, 'item')}."
        )
        if report.unlabelled:
            shell.notices.warn(
                f"{count(report.unlabelled, 'item')} had no named parts to describe. Suggest parts, then build again."
            )

    shell.jobs.start(Build(shell.project.root, options), "Building", finish)


class BuildDialog(Dialog):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "Build views and descriptions", "Build")
        self._shell, self._saved = shell, saved_options(shell.project)
        self.colours = choices("Colours", _PALETTES)
        self.colours.setCurrentIndex(self.colours.findData(self._saved.palette))
        self.views = QSpinBox(minimum=1, maximum=MOST_CAMERAS, value=len(self._saved.cameras), suffix=" views")
        self.pixels = QSpinBox(minimum=SIZES[0], maximum=SIZES[-1], value=self._saved.size, suffix=" pixels wide")
        self.describer = choices("Describer", _DESCRIBERS)
        self.model = QLineEdit(self._saved.captioner or DEFAULT_CAPTIONER, enabled=False)
        self.model.setToolTip("A model's name on the hub, which is downloaded once, or its folder")
        self.describer.currentIndexChanged.connect(lambda: self.model.setEnabled(self.describer.currentData()))
        self.describer.setCurrentIndex(self._saved.captioner is not None)
        fields: dict[str, QWidget | QLayout] = {
            "Colours": self.colours,
            "Views": row(self.views, self.pixels),
            "Describer": self.describer,
            "Model": self.model,
        }
        about = "Only what is new or changed is built, and a stopped build carries on. Captions by people are kept."
        self.fill(label(about, "muted", wrap=True), form(fields))
        self.accepted.connect(self._build)

    def _build(self) -> None:
        cameras = self._saved.cameras
        options = replace(
            self._saved,
            palette=self.colours.currentData(),
            cameras=cameras if self.views.value() == len(cameras) else camera_ring(self.views.value()),
            size=self.pixels.value(),
            captioner=(self.model.text().strip() or DEFAULT_CAPTIONER) if self.describer.currentData() else None,
        )
        _start(self._shell, options)


class ViewsTab(QStackedWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._title = eliding("title")
        self.views = QGridLayout(spacing=6)
        self.words = column(spacing=6)
        start = row(STRETCH, action_button(shell.commands["build"], "primary", "Build…"), STRETCH)
        self.empty = EmptyState("image-multiple-outline", "", "", start)
        self._outdated = action_button(shell.commands["rebuild"])
        self.addWidget(self.empty)
        self.addWidget(
            scrolling(column(self._title, row(self.views, STRETCH), self.words, self._outdated, STRETCH, margin=12))
        )
        shell.scene.opened.connect(self._show)
        shell.document.changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        project, item = self._shell.project, self._shell.scene.item
        if not self.isVisible():
            return
        views = description = None
        with self._shell.notices.reporting():
            if item and project.stored_description(item):
                views, description = stored_views(project, item), stored_description(project, item)
        self.setCurrentIndex(views is not None or description is not None)
        if item and project.stored_description(item):
            self.empty.say("Changed since it was built", "Build again, and only the changed items are redone.")
        else:
            self.empty.say("Not built yet", "Build renders views of each shape and describes its parts.")
        self._title.setText(item.name if item else "")
        self._outdated.setVisible(views is None or description is None)
        clear(self.views)
        for place, view in enumerate(() if views is None else views):
            self.views.addWidget(_view_label(view), *divmod(place, _VIEWS_A_ROW))
        clear(self.words)
        if description:
            self._show_description(description)

    def _show_description(self, description: Description) -> None:
        add = self.words.addWidget
        add(heading("Description"))
        for sentence in description.sentences or ["No part is named yet."]:
            add(label(sentence, wrap=True))
        if description.parts:
            add(heading("Part by part"))
        for record in description.parts:
            add(chip(*part_swatch(record.part, self._shell.document.parts)))
            add(label(" ".join([record.text, *record.notes]), "muted", wrap=True))
        if description.dropped:
            add(heading("Dropped: against the measurements"))
        for sentence in description.dropped:
            add(label(sentence, "muted", wrap=True))


def _view_label(view: np.ndarray) -> QLabel:
    height, width, _ = view.shape
    image = QImage(view.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
    shown = QLabel(pixmap=QPixmap.fromImage(image), scaledContents=True)
    shown.setFixedSize(_VIEW_SIZE, _VIEW_SIZE)
    return shown


def install(shell: Shell) -> None:
    def can_build() -> bool:
        return shell.catalogue.any_items and not shell.jobs.busy_with(Build)

    shell.commands.add(
        Action(
            "build",
            "Build views and descriptions…",
            "Model/build",
            "Ctrl+B",
            "Render and describe the shapes",
            lambda: BuildDialog(shell).open(),
            "image-multiple-outline",
            can_build,
        ),
        Action(
            "rebuild",
            "Build what has changed",
            "Model/build",
            "Ctrl+Shift+B",
            "Build again with the last options",
            lambda: _start(shell),
            enabled=can_build,
        ),
    )
    shell.add_tab("Inspect", "Views", ViewsTab(shell))
