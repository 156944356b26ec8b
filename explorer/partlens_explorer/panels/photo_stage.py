"""The open photo between its tools and a bar for whatever is drawn on it."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from partlens_explorer.actions import Action
from partlens_explorer.panels.photo_view import PhotoView
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.welcome import Welcome
from partlens_explorer.panels.widgets import column, eliding, frame, row, tool_button

_ZOOM_STEP = 1.5


class PhotoStage(QStackedWidget):
    """One for each window, as it brings its actions."""

    def __init__(self, shell: Shell, examples: str = "Folders of photos, with or without captions.") -> None:
        super().__init__()
        self._shell = shell
        self.view, self._name = PhotoView(shell.theme), eliding("muted")
        self.tools, self.bottom = row(spacing=1), column(spacing=0)
        self.setFocusProxy(self.view)
        zoom_in, zoom_out = partial(self.view.zoom, _ZOOM_STEP), partial(self.view.zoom, 1 / _ZOOM_STEP)
        actions = [
            Action(name, title, "View/photo", keys, tip, run, icon, self.view.isVisible)
            for name, title, keys, tip, run, icon in (
                ("zoom-out", "Zoom out", "Ctrl+-", "See more of the photo", zoom_out, "magnify-minus-outline"),
                ("zoom-in", "Zoom in", "Ctrl++ | Ctrl+=", "Look closer. Drag to pan", zoom_in, "magnify-plus-outline"),
                ("fit-photo", "Fit the photo", "Ctrl+0", "See the whole photo", self.view.fit, "fit-to-screen-outline"),
            )
        ]
        shell.commands.add(*actions)
        top = row(self._name, self.tools, *(tool_button(shell.commands[each.id]) for each in actions), spacing=1)
        top.setContentsMargins(12, 3, 3, 3)
        top.setStretch(0, 1)
        self.addWidget(Welcome(shell, "image-multiple-outline", "Drop photos here", examples))
        viewer = column(frame(top, "topbar"), self.view, self.bottom, spacing=0)
        viewer.setStretch(1, 1)
        self.addWidget(frame(viewer))
        shell.photo.opened.connect(self._show)
        self._show()

    def _show(self) -> None:
        opened = self._shell.photo
        self.setCurrentIndex(opened.item is not None)
        self._name.setText(opened.item.name if opened.item else "")
        self.view.show_image(opened.image, opened.problem)
