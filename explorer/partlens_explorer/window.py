"""Puts the window together."""

from partlens.project import Project
from partlens.project.runs import active_run
from partlens.worker.requests import CreateDemo
from partlens_explorer.actions.items import item_actions
from partlens_explorer.actions.labelling import history_actions, labelling_actions, mapping_actions
from partlens_explorer.panels import (
    building,
    commands,
    exporting,
    general,
    importing,
    inspect,
    search,
    selection_tools,
    train,
    workbench,
)
from partlens_explorer.panels.browser import Browser
from partlens_explorer.panels.item import ItemTab
from partlens_explorer.panels.parts import PartsTab
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.stage import Stage
from partlens_explorer.panels.widgets import tool_button
from partlens_explorer.state.home import Home
from partlens_explorer.state.item_edits import ItemEdits
from partlens_explorer.state.searching import Searching


def make_window(project: Project, home: Home) -> Shell:
    """The whole window on a project, which it closes when it is closed. Actions join the menus in this order."""
    shell = Shell(project, home)
    document, scene = shell.document, shell.scene
    edits = ItemEdits(document, scene, shell.catalogue)
    shell.commands.add(
        *general.project_actions(shell),
        *history_actions(document, scene),
        *labelling_actions(document, scene, shell.pick_part),
        *mapping_actions(document, shell.jobs, edits),
    )
    importing.install(shell)
    exporting.install(shell)
    stage = Stage(shell)
    browser = Browser(shell)
    shell.commands.add(*item_actions(edits, scene))

    shell.add_workspace("Annotate", "pencil-outline", "Correct labels and captions", side=browser, share=0.2)
    shell.add_tab("Annotate", "Parts", PartsTab(shell))
    shell.add_tab("Annotate", "Item", ItemTab(shell, edits))
    inspect.install(shell, stage, browser)
    searching = search.install(shell)
    building.install(shell)
    train.install(shell)
    selection_tools.install(shell)
    workbench.install(shell)
    commands.install(shell)
    shell.commands.add(*general.window_actions(shell))

    for name in ("undo", "redo", "palette", "theme"):
        shell.top_right.addWidget(tool_button(shell.commands[name]))
    shell.build_menus()
    general.add_recent_menu(shell)
    shell.show_workspace("Annotate")
    shell.view.setFocus()
    if project.root == home.demo:
        _complete_demo(shell, searching)
    return shell


def _complete_demo(shell: Shell, searching: Searching) -> None:
    """The demo is the one project that is made ready for search unasked."""
    with shell.notices.reporting():
        if active_run(shell.project):
            searching.prepare()
        else:
            shell.jobs.start(CreateDemo(shell.project.root), "Making the demo", lambda _: searching.prepare())
