"""The search box, the Search workspace and the presentation mode."""

from partlens_explorer.panels.search.actions import WORKSPACE, search_actions
from partlens_explorer.panels.search.captions import CaptionsTab
from partlens_explorer.panels.search.explanation import Explanation
from partlens_explorer.panels.search.results import ResultsPanel
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.searching import Searching


def install(shell: Shell) -> Searching:
    searching = Searching(shell.document, shell.jobs)
    shell.commands.add(*search_actions(shell, searching))
    panel = ResultsPanel(shell, searching)
    shell.top_middle.addWidget(panel.box)
    shell.add_workspace(WORKSPACE, "magnify", "Find shapes by describing them", side=panel, share=0.42)
    shell.add_tab(WORKSPACE, "Why this hit", Explanation(shell, searching))
    shell.add_tab(WORKSPACE, "Captions that fit", CaptionsTab(shell))
    # The results leave no room for the selection tools' buttons; their keys still work.
    shell.workspace_changed.connect(lambda name: shell.tool_bar.setVisible(name != WORKSPACE))
    return searching
