"""The window of a project of shapes."""

from partlens.project.runs import active_run
from partlens.worker.requests import CreateDemo
from partlens_explorer.actions.items import shape_actions
from partlens_explorer.actions.labelling import labelling_actions, mapping_actions
from partlens_explorer.panels import building, inspect, search, selection_tools, train
from partlens_explorer.panels.browser import Browser, ShapeCard
from partlens_explorer.panels.item import ItemTab
from partlens_explorer.panels.parts import PartsTab
from partlens_explorer.panels.search.explanation import Explanation
from partlens_explorer.panels.search.turntable import Turntable, turntable_action
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.stage import Stage
from partlens_explorer.panels.train import scoreboard
from partlens_explorer.panels.workbench import examples, history, mapping, review
from partlens_explorer.state import listings
from partlens_explorer.state.item_edits import ShapeEdits
from partlens_explorer.state.searching import Searching

LISTING = listings.SHAPES


def install(shell: Shell) -> None:
    """Actions join the menus in this order."""
    document, scene = shell.document, shell.scene
    edits = ShapeEdits(document, scene, shell.catalogue)
    shell.commands.add(
        *labelling_actions(document, scene, shell.pick_part), *mapping_actions(document, shell.jobs, edits)
    )
    stage, browser = Stage(shell), Browser(shell, ShapeCard(shell))
    shell.stage = shell.view
    shell.commands.add(*shape_actions(edits, scene))

    shell.add_workspace("Annotate", "pencil-outline", "Correct labels and captions", side=browser, share=0.2)
    shell.add_tab("Annotate", "Parts", PartsTab(shell))
    shell.add_tab("Annotate", "Item", ItemTab(shell, edits))
    inspect.install(shell, stage, browser)
    searching = search.install(shell, Turntable)
    shell.add_tab(search.WORKSPACE, "Why this hit", Explanation(shell, searching), first=True)
    shell.commands.add(turntable_action(shell))
    building.install(shell)
    train.install(shell, scoreboard.SHAPES)
    selection_tools.install(shell)
    for feature in (review, history, mapping, examples):
        feature.install(shell)
    if shell.project.root == shell.home.demo:
        _complete_demo(shell, searching)


def _complete_demo(shell: Shell, searching: Searching) -> None:
    """The demo is the one project that is made ready for search unasked."""
    with shell.notices.reporting():
        if active_run(shell.project):
            searching.prepare()
        else:
            shell.jobs.start(CreateDemo(shell.project.root), "Making the demo", lambda _: searching.prepare())
