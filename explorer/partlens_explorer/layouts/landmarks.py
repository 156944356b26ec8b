"""The window of a project of landmarks."""

from partlens.project.runs import active_run
from partlens.worker.requests import CreateDemo
from partlens_explorer.actions import Action
from partlens_explorer.actions.landmarks import concept_actions, look_actions, selection_actions, site_actions
from partlens_explorer.panels import search, train
from partlens_explorer.panels.browser import Browser
from partlens_explorer.panels.details import PhotoTab
from partlens_explorer.panels.landmarks import concepts
from partlens_explorer.panels.landmarks.card import LabelledCard
from partlens_explorer.panels.landmarks.label_tab import LabelTab
from partlens_explorer.panels.landmarks.place import PlaceTab
from partlens_explorer.panels.landmarks.reconstructing import reconstruct_action
from partlens_explorer.panels.landmarks.review import ReviewTab
from partlens_explorer.panels.landmarks.stage import LandmarkStage
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.train import scoreboard
from partlens_explorer.panels.workbench import history
from partlens_explorer.state import landmark_labels
from partlens_explorer.state.landmark_tour import Tour

LISTING = landmark_labels.LISTING


def install(shell: Shell) -> None:
    """Actions join the menus in this order."""
    tour = Tour(shell.document, shell.scene, shell.photo, shell.jobs, shell.background)
    shell.commands.add(
        *concept_actions(tour, shell.pick_part),
        concepts.mining_action(shell),
        reconstruct_action(shell),
        *selection_actions(tour, shell.scene),
        *site_actions(tour, shell.photo),
        *look_actions(tour),
    )
    shell.stage = LandmarkStage(shell, tour)
    shell.centre.addWidget(shell.stage)
    browser, labels, details = Browser(shell, LabelledCard(shell, tour)), LabelTab(shell, tour), PhotoTab(shell)

    def browse(concept: str) -> None:
        shell.show_tab(labels)
        browser.choose("Concept", concept)
        tour.site.look_through()
        shell.stage.setFocus()

    shell.add_workspace("Annotate", "pencil-outline", "Look, paint points and label photos", side=browser, share=0.2)
    for title, tab in (("Label", labels), ("Photo", details), ("Review", queue := ReviewTab(shell, tour))):
        shell.add_tab("Annotate", title, tab)
    history.install(shell)
    page = concepts.ConceptsPage(shell, tour, browse)
    shell.add_workspace(concepts.WORKSPACE, "tag-multiple-outline", "Mine and correct the concepts", page=page)
    search.install(shell)
    shell.add_tab(search.WORKSPACE, "Its place", place := PlaceTab(shell, tour), first=True)
    train.install(shell, scoreboard.LANDMARKS)

    def is_in_sight(action: Action) -> bool:
        """Del must not remove a photo that the 3D view covers."""
        return action.menu != "Item/flags" or tour.site.through or details.isVisible()

    def show_picked() -> None:
        """A hit is shown in its place in 3D, and any other photo itself."""
        if not shell.stage.isVisible():
            shell.show_workspace("Annotate")
        if not tour.site.guided:
            tour.site.look_through()

    def show_point() -> None:
        if tour.site.point is not None and not (queue.isVisible() and tour.site.through):
            shell.show_tab(place if shell.workspace == search.WORKSPACE else labels)

    def show_undone(items: list[int]) -> None:
        if len(items) == 1 and shell.photo.item and items[0] == shell.photo.item.id:
            tour.site.look_through()

    shell.conditions.append(is_in_sight)
    shell.parts_at_hand = lambda: tour.concepts() if shell.stage.isVisible() else []
    shell.part_handlers.append(tour.labelling.give)
    shell.escape_handlers.append(lambda: shell.stage.isVisible() and not shell.banner.isVisible() and tour.escape())
    shell.closing.connect(tour.crops.close)
    shell.picked.connect(show_picked)
    shell.workspace_changed.connect(lambda name: tour.site.guide(name == search.WORKSPACE))
    shell.document.reverted.connect(show_undone)
    tour.site.point_picked.connect(show_point)
    tour.site.list_again()
    if shell.project.root == shell.home.landmark_demo:
        _complete_demo(shell, tour)


def _complete_demo(shell: Shell, tour: Tour) -> None:
    """The demo is the one project that is segmented unasked."""
    with shell.notices.reporting():
        if active_run(shell.project):
            tour.segmenting.start()
        else:
            request = CreateDemo(shell.project.root, kind="landmarks")
            shell.jobs.start(request, "Making the demo", lambda _: tour.segmenting.start())
