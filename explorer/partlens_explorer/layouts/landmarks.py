"""The window of a project of landmarks."""

from partlens_explorer.panels import search, train
from partlens_explorer.panels.browser import Browser, ItemCard
from partlens_explorer.panels.details import PhotoTab
from partlens_explorer.panels.photo_stage import PhotoStage
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.train import scoreboard
from partlens_explorer.panels.workbench import history
from partlens_explorer.state import listings

LISTING = listings.PHOTOS


def install(shell: Shell) -> None:
    shell.stage = stage = PhotoStage(shell)
    shell.centre.addWidget(stage)
    browser = Browser(shell, ItemCard(shell))
    shell.add_workspace("Annotate", "pencil-outline", "Correct the photos' captions", side=browser, share=0.2)
    shell.add_tab("Annotate", "Photo", PhotoTab(shell))
    history.install(shell)
    search.install(shell)
    train.install(shell, scoreboard.LANDMARKS)
