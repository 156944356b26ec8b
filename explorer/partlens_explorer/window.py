"""Puts the window together."""

from partlens.project import Project
from partlens_explorer.actions import Action
from partlens_explorer.actions.labelling import history_actions, labelling_actions
from partlens_explorer.panels import selection_tools, workbench
from partlens_explorer.panels.browser import Browser
from partlens_explorer.panels.parts import PartsTab
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.stage import Stage
from partlens_explorer.panels.widgets import EmptyState, tool_button
from partlens_explorer.state.home import Home


def make_window(project: Project, home: Home) -> Shell:
    """The whole window on a project, which it closes when it is closed."""
    shell = Shell(project, home)
    shell.commands.add(
        *history_actions(shell.document, shell.scene),
        *labelling_actions(shell.document, shell.scene, shell.pick_part),
        Action("import", "Import", "File", "Ctrl+Shift+I", "Import", print),
        Action("demo", "Demo", "File", "Ctrl+Shift+O", "Demo", print),
        Action("map", "Map", "Label", "Ctrl+M", "Map", print),
    )
    shell.centre.addWidget(Stage(shell))
    browser = Browser(shell)
    shell.add_workspace("Annotate", "pencil-outline", "Correct labels and captions", side=browser, share=0.2)
    shell.add_workspace("Inspect", "layers-search-outline", "See what the model sees", side=browser, share=0.2)
    shell.add_workspace("Search", "magnify", "Find shapes by describing them", side=browser, share=0.42)
    shell.add_workspace("Train", "chart-line", "Train and evaluate", page=EmptyState("chart-line", "Train", ""))
    shell.add_tab("Annotate", "Parts", PartsTab(shell))
    selection_tools.install(shell)
    workbench.install(shell)
    for name in ("undo", "redo"):
        shell.top_right.addWidget(tool_button(shell.commands[name]))
    shell.build_menus()
    shell.show_workspace("Annotate")
    shell.view.setFocus()
    return shell
