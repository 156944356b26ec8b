"""The window of a project of photos."""

from functools import partial

from partlens_explorer.panels import search, train
from partlens_explorer.panels.browser import Browser, ItemCard
from partlens_explorer.panels.grid import Grid
from partlens_explorer.panels.photo_stage import PhotoStage
from partlens_explorer.panels.photos import inspect
from partlens_explorer.panels.photos.hit import HitTab
from partlens_explorer.panels.photos.identity import IdentityTab
from partlens_explorer.panels.photos.review import CaptionReviewTab
from partlens_explorer.panels.photos.words import WordBar, WordShowcase
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.train import scoreboard
from partlens_explorer.panels.workbench import history
from partlens_explorer.state import listings
from partlens_explorer.state.identities import IdentityEdits
from partlens_explorer.state.word_heat import WordHeat

LISTING = listings.WITH_IDENTITIES


def install(shell: Shell) -> None:
    shell.edits = edits = IdentityEdits(shell.document, shell.photo)
    shell.stage = stage = PhotoStage(shell, "Folders of photos with or without captions, or a pedestrian data set.")
    browser, review = Browser(shell, ItemCard(shell)), CaptionReviewTab(shell)
    shell.add_workspace("Annotate", "pencil-outline", "Correct captions and identities", side=browser, share=0.34)
    shell.add_tab("Annotate", "Photo", IdentityTab(shell, edits))
    shell.add_tab("Annotate", "Review", review)
    history.install(shell)
    inspect.install(shell, stage, browser)

    heat = WordHeat(shell.document, shell.jobs, shell.photo)
    searching = search.install(shell, partial(WordShowcase, heat=heat))
    shell.add_tab(search.WORKSPACE, "This hit", HitTab(shell, searching), first=True)
    words = WordBar(shell, stage, heat, searching)
    words.preferred = review.doubted_text
    review.queue.changed.connect(words.follow)
    train.install(shell, scoreboard.PHOTOS)
    for grid in shell.findChildren(Grid):
        grid.setSelectionMode(Grid.SelectionMode.ExtendedSelection)
