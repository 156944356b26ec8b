from dataclasses import replace

import numpy as np
import pytest

from partlens.exchange.team_export import export_edits
from partlens.exchange.team_merge import merge_edits
from partlens.project import Project, Suggestion
from partlens.project.copies import back_up
from partlens.project.taxonomy import built_in_parts
from partlens.project.taxonomy_edits import change_part
from partlens_explorer.panels.workbench.review import ReviewTab
from support import furniture
from support.store import ARM, BACK, BASE, LEG, SEAT, label, labels, point_labels
from support.store_window import dialog, finish_dialog
from support.window import click, press, wait_for_jobs

WRONG = {"c1": (0, ARM), "c2": (0, ARM), "c3": (0, ARM), "c4": (5, LEG)}  # segments 0 to 3 are legs, and 5 the back


def chair(number):
    return furniture.furniture(f"c{number}", furniture.legs() + furniture.SEAT + furniture.SOLID_BACK, seed=number)


@pytest.fixture
def chairs(project):
    project.add_parts(built_in_parts("chair"))
    project.add_items([chair(number) for number in range(10, 22)])
    return project


@pytest.fixture
def start(qtbot, open_window, chairs):
    def start():
        window = open_window(chairs.root)
        press("R")
        wait_for_jobs(qtbot, window)
        return window, window.findChild(ReviewTab)

    return start


def add_mistakes(project):
    items = [chair(int(name[1:])) for name in WRONG]
    project.add_items([replace(item, labels=item.labels | dict([WRONG[item.name]])) for item in items])


def in_hand(window, tab):
    """The card's item and segment, after checking that they are what the view shows."""
    card = tab.queue.card
    assert (window.scene.item.id, window.scene.selected_segments) == (card.item, [card.segment])
    return window.scene.item.name, card.segment


def test_a_review_by_keyboard_with_undo_and_a_restart(qtbot, chairs, start):
    add_mistakes(chairs)
    window, tab = start()
    assert tab.progress_text.text() == "4 to go"
    skipped = in_hand(window, tab)
    assert tab.keep.value.text() == WRONG[skipped[0]][1].removeprefix("chair/")
    assert tab.accept.value.text() in tab.reason.text()

    press("Ctrl+F", "Return")  # ends the typing, and decides nothing
    assert (in_hand(window, tab), tab.queue.done) == (skipped, 0)

    press("Space")
    name, segment = in_hand(window, tab)
    press("Return")
    assert labels(chairs, name) == [LEG] * 4 + [SEAT, BACK]
    press("Ctrl+Z")
    assert (in_hand(window, tab), labels(chairs, name)[segment]) == ((name, segment), WRONG[name][1])
    press("5")
    assert labels(chairs, name)[segment] == BASE

    kept = in_hand(window, tab)
    window.scene.open("c10")
    press("Backspace")  # only brings the card back into sight
    assert in_hand(window, tab) == kept
    click(tab.keep)
    assert chairs.segments(chairs.item(kept[0]))[kept[1]][3:5] == (WRONG[kept[0]][1], "confirmed")
    window.close()

    window, tab = start()
    assert tab.progress_text.text().startswith("2 done  ·  1 skipped")
    press("Ctrl+Z")
    wait_for_jobs(qtbot, window)
    press("Shift+Space")
    cards = tab.queue.ranking.next_cards()
    assert {skipped, kept} <= {(chairs.item(card.item).name, card.segment) for card in cards}


def test_fix_all_previews_leaves_one_out_and_is_one_step(qtbot, chairs, start):
    add_mistakes(chairs)
    window, tab = start()
    if in_hand(window, tab)[0] == "c4":
        press("Space")
    first = in_hand(window, tab)
    press("G")
    assert dialog(qtbot).go.text() == "Label 3 segments"
    finish_dialog(qtbot, window, "Right", "Space")

    def first_segments():
        return sorted(labels(chairs, name)[0] for name in ("c1", "c2", "c3"))

    assert (first_segments(), labels(chairs, first[0])[0]) == ([ARM, LEG, LEG], LEG)
    press("Ctrl+Z")
    assert (first_segments(), in_hand(window, tab)) == ([ARM] * 3, first)
    assert not window.jobs.running

    press("N", "1")  # another segment is selected, so the digit labels that one
    assert (labels(chairs, first[0])[:2], tab.queue.card.segment) == ([ARM, BACK], 0)


def test_conflicts_patches_and_suggestions_are_cards_too(chairs, start, tmp_path):
    patched, unlabelled = chair(1), chair(2)
    patch = np.sort(np.argsort(np.linalg.norm(patched.cloud.points - (0, 0.8, -0.21), axis=1))[:25])
    patched.segments[patch] = 0
    chairs.add_items([patched, replace(unlabelled, labels={})])
    chairs.suggest([Suggestion(chairs.item("c2").id, 4, SEAT, 0.4, "test")])
    back_up(chairs, tmp_path / "copy")
    with Project(tmp_path / "copy", "alice") as copy:
        for project, part in ((chairs, LEG), (copy, BASE)):
            label(project, "c10", 0, part)
            with project.edit("Guideline") as edit:
                change_part(edit, ARM, guideline=f"<b>{project.history.author}")
        export_edits(copy, tmp_path / "alice.edits")
    merge_edits(chairs, [tmp_path / "alice.edits"])

    window, tab = start()
    assert tab.reason.text() == "The guideline of the part 'arm' is “<b>tester” here, but alice made it “<b>alice”."
    press("Backspace")
    assert (in_hand(window, tab), tab.accept.value.text()) == (("c10", 0), "base")
    press("Return", "Ctrl+Z")
    assert (in_hand(window, tab), labels(chairs, "c10")[0]) == (("c10", 0), LEG)
    press("Return")
    assert (labels(chairs, "c10")[0], chairs.parts()[3].guideline) == (BASE, "<b>tester")

    assert (tab.title.text(), np.flatnonzero(window.scene.selection).tolist()) == ("Stray patch", patch.tolist())
    press("Return")
    parts = [part for part, _ in point_labels(chairs, "c1")]
    assert ({parts[row] for row in patch}, labels(chairs, "c1")[0]) == ({BACK}, LEG)

    assert (tab.title.text(), in_hand(window, tab)) == ("Unsure suggestion", ("c2", 4))
    press("Backspace", "2")
    assert (labels(chairs, "c2")[4], tab.empty.isVisible()) == (SEAT, True)
