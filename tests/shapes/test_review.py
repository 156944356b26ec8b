import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from partlens.cli.main import app
from partlens.progress import silent
from partlens.project.taxonomy import built_in_parts
from partlens.project.taxonomy_edits import add_part
from partlens.shapes.review import held_out_chances, rank_segments
from partlens.shapes.survey import survey
from support import furniture
from support.store import ARM, BACK, LEG, SEAT, label

BOXES = furniture.legs() + furniture.SEAT + furniture.SOLID_BACK + furniture.ARMS


def add_chairs(project, wrong, count=16):
    """`wrong` gives some chairs' numbers a segment and its false label."""
    project.add_parts(built_in_parts("chair"))
    chairs = [furniture.furniture(f"c{number}", BOXES, count=600, seed=number) for number in range(count)]
    for number, (segment, part) in wrong.items():
        chairs[number] = replace(chairs[number], labels=chairs[number].labels | {segment: part})
    return project.add_items(chairs)


def doubted(project, queue):
    return {(project.item(card.item).name, card.segment, card.suggested) for card in queue.likely_wrong()}


def test_the_command_lists_just_the_wrong_labels_worst_first(project):
    add_chairs(project, {1: (0, ARM), 2: (5, SEAT), 3: (6, BACK)})
    cards = json.loads(CliRunner().invoke(app, ["review", str(project.root), "--json", "--top", "5"]).stdout)
    assert {(card["item"], card["segment"], card["given"], card["suggested"]) for card in cards[:3]} == {
        *(("c1", 0, "arm", "leg"), ("c2", 5, "seat", "back"), ("c3", 6, "back", "arm"))
    }
    scores = [card["score"] for card in cards]
    assert scores == sorted(scores, reverse=True) and scores[2] > 0.5 > scores[3]
    assert "Its mirror twin is labelled arm" in next(card["reason"] for card in cards if card["item"] == "c3")


def test_a_label_cannot_vouch_for_itself(project):
    items = add_chairs(project, {})
    with project.edit("Add") as edit:
        add_part(edit, "chair", "wing")
    table = survey(project, items, project.all_segments(), silent)
    table.label[3] = wing = len(table.parts) - 1
    assert held_out_chances(table)[3, wing] == 0


def test_a_mistake_on_a_third_of_the_chairs_still_comes_first(project):
    add_chairs(project, dict.fromkeys(range(8), (5, ARM)), count=24)
    cards = rank_segments(project).likely_wrong(8)
    assert [(card.segment, card.given, card.suggested) for card in cards] == [(5, ARM, BACK)] * 8


def test_decisions_move_similar_segments_and_count_in_the_next_ranking(project):
    add_chairs(project, {1: (0, ARM), 2: (0, ARM), 3: (5, LEG)})
    queue = rank_segments(project)

    def scores(queue):
        return {project.item(card.item).name: card for card in reversed(queue.likely_wrong(least=0))}

    before = scores(queue)
    assert queue.similar(before["c1"].item, 0) == [(before["c2"].item, 0)]
    queue.record(before["c1"], ARM)
    after = scores(queue)
    assert after["c2"].score < before["c2"].score - 0.05
    assert after["c3"].score == pytest.approx(before["c3"].score)
    queue.take_back(before["c1"])
    assert scores(queue)["c2"].score == pytest.approx(before["c2"].score)

    label(project, "c1", 0, ARM)
    again = rank_segments(project)
    assert ("c1", 0, LEG) not in doubted(project, again) and scores(again)["c2"].score < before["c2"].score


def test_a_stray_patch_gets_a_card_and_casts_no_doubt_on_its_segment(project):
    add_chairs(project, {})
    chair = furniture.furniture("patched", BOXES)
    patch = np.sort(np.argsort(np.linalg.norm(chair.cloud.points - (0, 0.8, -0.21), axis=1))[:12])
    chair.segments[patch] = 0
    project.add_items([chair])
    [card] = rank_segments(project).likely_wrong()
    assert (card.kind, card.given, card.suggested, card.rows.tolist()) == ("patch", LEG, BACK, patch.tolist())


def test_one_chair_is_judged_by_the_templates_and_an_empty_project_has_no_cards(project):
    assert rank_segments(project).next_cards() == []
    add_chairs(project, {0: (4, BACK)}, count=1)
    assert doubted(project, rank_segments(project)) == {("c0", 4, SEAT)}
