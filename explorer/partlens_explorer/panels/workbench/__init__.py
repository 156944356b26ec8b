"""The annotator's workbench: review queue, mapping table, taxonomy, history, teams and backup."""

from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.workbench import examples, history, mapping, review, teams


def install(shell: Shell) -> None:
    """Add the workbench's tabs, pages and actions."""
    for feature in (review, history, mapping, examples, teams):
        feature.install(shell)
