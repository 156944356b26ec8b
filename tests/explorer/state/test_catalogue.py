from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from partlens.project import Suggestion
from partlens.project.taxonomy import built_in_parts
from partlens_explorer.state.catalogue import Catalogue, Query, find_names
from partlens_explorer.state.listings import SHAPES
from support.learning import seat


@pytest.fixture
def mixed(project):
    project.add_parts(built_in_parts("chair"))
    chair = seat("", "red", True, None, 0)
    done, doubtful, likely, raw, gone = project.add_items(
        [
            replace(chair, name="done", split="test", captions=[("Zebra ÉTOFFE 100% [new]", None)]),
            replace(chair, name="doubtful", split="val", labels={0: "chair/seat"}, captions=[("apple", None)]),
            replace(chair, name="Likely", split="train", labels={0: "chair/seat", 1: "chair/leg"}, captions=[]),
            replace(chair, name="raw", labels={}, captions=[("mango", None)]),
            replace(chair, name="gone"),
        ]
    )
    guesses = [(doubtful, 1, "chair/arm", 0.4), (doubtful, 2, "chair/back", 0.99), (likely, 2, "chair/back", 0.8)]
    overruled = (done, 0, "chair/base", 0.1)
    project.suggest([Suggestion(item.id, *rest, "test") for item, *rest in [*guesses, overruled]])
    with project.edit("Flags") as edit:
        edit.label(done, [0], "chair/seat")
        edit.set_unsure(raw, True)
        edit.set_note(likely, "wobbly")
        edit.set_removed(gone, True)
    return project


def test_each_filter_and_order(mixed):
    expected = {
        Query(): "done doubtful Likely raw",
        Query(status="Has unnamed segments"): "raw",
        Query(status="Has suggestions"): "doubtful Likely",
        Query(status="Fully labelled"): "done",
        Query(status="Has confirmed labels"): "done",
        Query(status="Unsure"): "raw",
        Query(status="Has a note"): "Likely",
        Query(status="No caption"): "Likely",
        Query(status="Removed"): "gone",
        Query(facets=(("Part", "chair/arm"),)): "doubtful",
        Query(facets=(("Part", "chair/leg"),)): "done Likely",
        Query(facets=(("Part", "chair/base"),)): "",
        Query(split="val"): "doubtful",
        Query(split="none"): "raw",
        Query(facets=(("Confidence", 0.5),)): "doubtful",
        Query(facets=(("Confidence", 0.9),), split="train"): "Likely",
        Query(text="étoffe DONE"): "done",
        Query(text="WOBBLY"): "Likely",
        Query(order="Name"): "done doubtful Likely raw",
        Query(order="Status"): "doubtful Likely raw done",
        Query(order="Least confident"): "doubtful Likely done raw",
        Query(order="Most parts"): "done Likely doubtful raw",
        Query(order="Split"): "Likely doubtful done raw",
        Query(order="Caption"): "doubtful raw done Likely",
        Query(order="Last changed"): "done Likely raw doubtful",
    }
    assert {query: " ".join(find_names(mixed, SHAPES, query)) for query in expected} == expected


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("aeéÉnN0%_*?[]^-'\"\\ ", max_size=3))
def test_filter_text_is_never_a_pattern(mixed, text):
    def holds_all(item):
        texts = [item.name, item.note, *(caption.text for caption in mixed.captions(item))]
        return all(any(word in each.lower() for each in texts) for word in text.lower().split())

    assert find_names(mixed, SHAPES, Query(text=text)) == [item.name for item in mixed.items() if holds_all(item)]


def test_the_item_being_worked_on_keeps_its_place(document, scene, background):
    catalogue = Catalogue(document, scene, SHAPES, background)
    catalogue.set_query(Query(facets=(("Part", "chair/back"),)))
    scene.select_segments([2])
    scene.label_selection(document.parts["chair/arm"])
    assert catalogue.names[0] == "train-red-chair"
    catalogue.step(1)
    assert scene.item.name == "train-green-chair"
