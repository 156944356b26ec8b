"""The Inspect workspace: what a model's slots have learned, and where they fail."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from partlens_explorer.actions import Action
from partlens_explorer.panels.inspect import figures, overlays
from partlens_explorer.panels.inspect.atlas import AtlasPanel
from partlens_explorer.panels.inspect.counterparts import CounterpartsPanel
from partlens_explorer.panels.inspect.health import Checkup, HealthTab, PrototypesTab
from partlens_explorer.panels.inspect.matrices import MatricesPanel
from partlens_explorer.panels.inspect.multiples import AllSlots, Comparison
from partlens_explorer.panels.inspect.slots import WORKSPACE, SlotsTab
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import column, frame
from partlens_explorer.state.inspecting import Focus, Inspecting

_DRAWER_SHARE = 0.38


def install(shell: Shell, stage: QWidget, browser: QWidget) -> None:
    """Puts the stage in the middle of the window, above a drawer that only this workspace opens."""
    inspecting = Inspecting(shell.document, shell.scene, shell.colouring, shell.jobs)
    checkup = Checkup(shell, inspecting)
    shell.add_workspace(WORKSPACE, "layers-search-outline", "See what the model sees", side=browser, share=0.2)
    shell.add_tab(WORKSPACE, "Slots", SlotsTab(shell, inspecting))
    shell.add_tab(WORKSPACE, "Prototypes", PrototypesTab(shell, checkup))
    shell.add_tab(WORKSPACE, "Health", HealthTab(shell, checkup))

    pages = QTabWidget(objectName="drawer", elideMode=Qt.TextElideMode.ElideNone)
    pages.addTab(CounterpartsPanel(shell, inspecting), "Views and caption")
    pages.addTab(AllSlots(shell, inspecting), "All slots")
    pages.addTab(MatricesPanel(shell, inspecting), "Matrices")
    pages.addTab(Comparison(shell, inspecting), "Compare runs")
    pages.addTab(AtlasPanel(shell), "Map")
    drawer = frame(column(pages), "drawer")
    splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
    splitter.addWidget(stage)
    splitter.addWidget(drawer)
    splitter.setSizes([round(10_000 * (1 - _DRAWER_SHARE)), round(10_000 * _DRAWER_SHARE)])
    shell.centre.addWidget(splitter)
    shell.commands.add(
        Action(
            "next-drawer-page",
            "Next page under the 3D view",
            "Model/inspect",
            "G",
            "Go through the views, the slots, the matrices, the comparison and the map",
            lambda: pages.setCurrentIndex((pages.currentIndex() + 1) % pages.count()),
            enabled=lambda: shell.workspace == WORKSPACE,
        )
    )
    overlays.install(shell)
    figures.install(shell, inspecting, pages)

    def point_at(row: int) -> Focus | None:
        return Focus("points", int(inspecting.overlay.nearest[row])) if inspecting.overlay and row >= 0 else None

    def follow(workspace: str) -> None:
        shell.view.reports_hover = workspace == WORKSPACE
        drawer.setVisible(workspace == WORKSPACE)
        inspecting.set_active(workspace == WORKSPACE)

    shell.workspace_changed.connect(follow)
    shell.view.hovered.connect(lambda row: inspecting.hover(point_at(row)))
    shell.view.clicked.connect(lambda row, _: inspecting.pick(point_at(row) if shell.workspace == WORKSPACE else None))
    shell.colouring.lit.connect(lambda: shell.view.set_colours(shell.colouring.colours()))
    shell.escape_handlers.append(lambda: inspecting.pick(None))
