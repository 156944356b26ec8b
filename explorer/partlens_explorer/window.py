"""Puts the window together."""

from importlib import import_module

from partlens.project import Project
from partlens_explorer.actions.items import flag_actions, history_actions
from partlens_explorer.panels import commands, exporting, general, importing, sites
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import tool_button
from partlens_explorer.panels.workbench import teams
from partlens_explorer.state.home import Home


def make_window(project: Project, home: Home) -> Shell:
    """The whole window on a project, which it closes when it is closed. Actions join the menus in this order."""
    layout = import_module(f"partlens_explorer.layouts.{project.kind}")  # the others' panels are never loaded
    shell = Shell(project, home, layout.LISTING)
    shell.commands.add(
        *general.project_actions(shell), *history_actions(shell.document, shell.open_item), *flag_actions(shell.edits)
    )
    importing.install(shell)
    sites.install(shell)
    exporting.install(shell)
    layout.install(shell)
    teams.install(shell)
    commands.install(shell)
    shell.commands.add(*general.window_actions(shell))

    for name in ("undo", "redo", "palette", "theme"):
        shell.top_right.addWidget(tool_button(shell.commands[name]))
    shell.build_menus()
    general.add_recent_menu(shell)
    shell.show_workspace("Annotate")
    shell.stage.setFocus()
    return shell
