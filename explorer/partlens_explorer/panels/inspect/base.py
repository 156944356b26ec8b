"""What the pages that show a model's reading of the open item share."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from partlens.search.readings import SlotOverlay
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import EmptyState, frame
from partlens_explorer.state.inspecting import Inspecting


class ReadingPage(QStackedWidget):
    """Calls `draw` whenever it is in sight and there is an overlay, and otherwise says why there is none."""

    def __init__(self, shell: Shell, inspecting: Inspecting) -> None:
        super().__init__()
        self.shell, self.inspecting = shell, inspecting
        self.empty = EmptyState("layers-search-outline", "", "")
        self.addWidget(self.empty)

    def set_contents(self, contents: QLayout | QWidget) -> None:
        self.addWidget(frame(contents) if isinstance(contents, QLayout) else contents)
        for signal in (self.inspecting.changed, self.shell.colouring.changed, self.shell.theme.changed):
            signal.connect(self.refresh)

    def draw(self, overlay: SlotOverlay) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        overlay, problem = self.inspecting.overlay, self.shell.colouring.overlay_problem
        self.setCurrentIndex(overlay is not None)
        if self.shell.scene.item is None:
            self.empty.say("No item is open", "Choose one in the browser.")
        elif overlay is None:
            self.empty.say("No slots to show" if problem else "Reading this item…", problem)
        else:
            self.draw(overlay)
