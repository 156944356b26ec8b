"""The Train workspace: recipes, runs, live curves and evaluation."""

from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.train.page import WORKSPACE, TrainPage
from partlens_explorer.panels.train.scoreboard import Scoreboard


def install(shell: Shell, board: Scoreboard) -> None:
    shell.add_workspace(WORKSPACE, "chart-line", "Train a model and evaluate it", page=TrainPage(shell, board))
