"""The Train workspace: recipes, runs, live curves and evaluation."""

from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.train.page import WORKSPACE, TrainPage


def install(shell: Shell) -> None:
    shell.add_workspace(WORKSPACE, "chart-line", "Train a model and evaluate it", page=TrainPage(shell))
