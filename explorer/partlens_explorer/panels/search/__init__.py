"""The search box, the Search workspace and the presentation mode."""

from collections.abc import Sequence

from partlens_explorer.panels.search.actions import WORKSPACE, search_actions
from partlens_explorer.panels.search.captions import CaptionsTab
from partlens_explorer.panels.search.presentation import MakeShowcase, PhotoShowcase
from partlens_explorer.panels.search.results import ResultsPanel
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.searching import Searching

__all__ = ["WORKSPACE", "install"]


def install(shell: Shell, showcase: MakeShowcase = PhotoShowcase, examples: Sequence[str] = ()) -> Searching:
    """The `showcase` presents the open hit, and `examples` are queries to offer until some are saved."""
    searching = Searching(shell.document, shell.jobs, examples)
    shell.commands.add(*search_actions(shell, searching, showcase))
    panel = ResultsPanel(shell, searching)
    shell.top_middle.addWidget(panel.box)
    shell.add_workspace(WORKSPACE, "magnify", f"Find {shell.traits.noun}s by describing them", side=panel, share=0.42)
    shell.add_tab(WORKSPACE, "Captions that fit", CaptionsTab(shell))

    def make_room(workspace: str) -> None:
        """The results leave no room for the selection tools' buttons; their keys still work."""
        if shell.tool_bar.parent():
            shell.tool_bar.setVisible(workspace != WORKSPACE)

    shell.workspace_changed.connect(make_room)
    return searching
