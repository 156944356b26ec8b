"""The annotator's workbench: review queue, mapping table, taxonomy, history, teams and backup."""

from partlens_explorer.panels.shell import Shell


def install(shell: Shell) -> None:
    """Add the workbench's tabs, pages and actions."""
