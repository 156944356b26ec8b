import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from partlens.cli.main import app
from partlens.cloud import Orientation
from partlens.errors import Cancelled, InputError
from partlens.geometry.render import Camera
from partlens.project import Suggestion
from partlens.project.taxonomy import built_in_parts
from partlens.shapes.build import MEASURING_DESCRIBER, build
from partlens.shapes.built import BuildOptions, current_captions, saved_options, stored_description, stored_views
from partlens.shapes.palettes import colour_name
from support.furniture import ARMS, SEAT, SLATTED_BACK, SOLID_BACK, furniture, legs
from support.store import ARM, BACK

ARM_SEGMENTS = range(6, 10)
SMALL_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture
def chairs(project):
    project.add_parts(built_in_parts("chair"))
    armchair = replace(furniture("armchair", SEAT + SOLID_BACK + legs() + ARMS), captions=[("my chair", None)])
    project.add_items([armchair, furniture("plain", SEAT + SLATTED_BACK + legs(), coloured=False)])
    return project


def texts(project, name="armchair"):
    return [caption.text for caption in current_captions(project, project.item(name))]


def label_arms(project, part):
    with project.edit("Label the arms") as edit:
        edit.label(project.item("armchair"), ARM_SEGMENTS, part)


def work(report):
    return report.rendered, report.described


def colours_in(view):
    names = [colour_name(pixel) for pixel in view[::3, ::3].reshape(-1, 3).tolist()]
    return {name for name in set(names) if names.count(name) > 40} - {"white"}


def test_builds_once_and_records_who_wrote_each_caption(chairs):
    item = chairs.item("armchair")
    assert stored_views(chairs, item) is None and stored_description(chairs, item) is None
    assert work(build(chairs)) == (2, 2)
    assert [caption.model for caption in chairs.captions(item)] == [None, MEASURING_DESCRIBER, MEASURING_DESCRIBER]
    assert stored_views(chairs, item).shape == (3, 224, 224, 3)
    assert {"blue", "orange", "green"} <= colours_in(stored_views(chairs, item)[0])
    assert "red seat" in texts(chairs)[1]  # its real colour, not the palette's
    revision = chairs.revision
    assert work(build(chairs)) == (0, 0) and chairs.revision == revision


def test_a_changed_label_hides_what_is_stale_and_rebuilds_only_that_item(chairs):
    build(chairs)
    item = chairs.item("armchair")
    label_arms(chairs, BACK)
    assert stored_views(chairs, item) is None and stored_description(chairs, item) is None
    assert texts(chairs) == ["my chair"] and len(current_captions(chairs)) == 3
    assert work(build(chairs)) == (1, 1)
    assert [caption.text.endswith("no arms.") for caption in chairs.captions(item)] == [False, True, True]


def test_turning_a_shape_makes_its_views_stale_even_for_an_old_snapshot(chairs):
    build(chairs, BuildOptions(palette="real"))
    item = chairs.item("armchair")
    label_arms(chairs, BACK)
    assert colours_in(stored_views(chairs, item)[0]) >= {"red", "brown"}
    with chairs.edit("Turn") as edit:
        edit.set_orientation(item, Orientation(turns=1))
    assert stored_views(chairs, item) is None


def test_suggestions_are_described_and_confirming_them_changes_nothing(project):
    project.add_parts(built_in_parts("chair"))
    shape = furniture("armchair", SEAT + SOLID_BACK + legs() + ARMS)
    (item,) = project.add_items([replace(shape, labels={})])
    assert build(project).unlabelled == 1 and texts(project) == []
    project.suggest([Suggestion(item.id, segment, part, 0.9, "test") for segment, part in shape.labels.items()])
    assert build(project).unlabelled == 0 and "two open brown arms" in texts(project)[0]
    label_arms(project, ARM)
    assert work(build(project)) == (0, 0)


def test_a_deleted_or_rewritten_sentence_never_comes_back(chairs):
    build(chairs)
    _, brief, full = chairs.captions(chairs.item("armchair"))
    with chairs.edit("Tidy") as edit:
        edit.change_caption(brief, None)
        edit.change_caption(full, "A brown armchair.")
    for part in (BACK, ARM):
        label_arms(chairs, part)
        build(chairs)
    build(chairs, BuildOptions(size=64))
    assert texts(chairs) == ["my chair", "A brown armchair."]


def test_undoing_a_deletion_shows_the_sentence_again(chairs):
    build(chairs)
    before = texts(chairs)
    with chairs.edit("Delete") as edit:
        edit.change_caption(chairs.captions(chairs.item("armchair"))[1], None)
    chairs.history.undo()
    assert sorted(texts(chairs)) == sorted(before)
    build(chairs)
    assert sorted(texts(chairs)) == sorted(before)


def test_a_stopped_build_resumes(chairs):
    def stop_after_one(update):
        if update.stage.startswith("Rendering") and update.done == 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        build(chairs, progress=stop_after_one)
    assert work(build(chairs)) == (1, 1)


def test_captions_name_the_seeded_colours_that_the_views_show(chairs):
    build(chairs, BuildOptions(palette="seeded"))
    seeded = []
    for item in chairs.items():
        description = stored_description(chairs, item)
        names = {record.name: record.seeded_colour for record in description.parts}
        assert len(set(names.values())) == len(names)
        assert f"{names['seat']} seat" in description.sentences[0]
        assert {names["seat"], names["back"]} <= colours_in(stored_views(chairs, item)[0])
        seeded.append((names["seat"], names["back"]))
    assert seeded[0] != seeded[1]


def test_a_models_answers_are_checked_and_not_asked_for_twice(chairs):
    questions = []

    def ask(picture, question):
        questions.append(question)
        return "The seat is leather. The seat is round." if "seat" in question else "It has three legs."

    options, only = BuildOptions(captioner="a model"), [chairs.item("armchair")]
    assert build(chairs, options, items=only, load_captioner=lambda name: ask).dropped == 5
    assert "square solid red leather seat" in texts(chairs)[2] and "three" not in " ".join(texts(chairs))
    assert [caption.model for caption in chairs.captions(only[0])] == [None, "a model", "a model"]
    with chairs.edit("Label one leg") as edit:
        edit.label(only[0], [2], "chair/base")
    build(chairs, items=only, load_captioner=lambda name: ask)
    assert len(questions) == 6 and "base" in questions[-1]


def test_a_real_model_sees_the_picture():
    pytest.importorskip("transformers")
    from partlens.models.captioner import load_captioner

    picture = np.full((64, 64, 3), (20, 160, 40), np.uint8)
    assert "green" in load_captioner(SMALL_MODEL)(picture, "What colour is this? Answer with one word.").lower()


def test_the_command_remembers_its_options(chairs):
    def run(*arguments):
        return json.loads(CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False).stdout)

    assert (
        run("build", chairs.root, "--views", 2, "--camera", "0, 90", "--size", 64, "--palette", "Real")["rendered"] == 2
    )
    assert run("build", chairs.root)["rendered"] == 0
    assert saved_options(chairs) == BuildOptions("real", (Camera(30, 20), Camera(210, 20), Camera(0, 90)), 64)
    assert stored_views(chairs, chairs.item("plain")).shape == (3, 64, 64, 3)
    assert run("describe", chairs.root, "plain")["absent"] == ["chair/arm", "chair/base"]
    for bad in (["--camera", "front"], ["--camera", "nan,0"], ["--size", "0"], ["--palette", "rainbow"]):
        with pytest.raises(InputError):
            run("build", chairs.root, *bad)
