from dataclasses import replace

import numpy as np
import pytest

from partlens.cloud import Cloud, Orientation
from partlens.errors import InputError
from partlens.project.taxonomy import built_in_parts, new_part
from partlens.shapes import mapping
from partlens.shapes.mapping import map_parts
from partlens.shapes.measures import COLUMN, MEASURES, measure_segments
from partlens.shapes.templates import template_chances
from support.furniture import ARMS, LADDER_BACK, PEDESTAL, SEAT, SLATTED_BACK, SOLID_BACK, box, furniture, legs

ARMCHAIR = SEAT + SOLID_BACK + ARMS + legs()
TOP = [box("top", (-0.6, 0.6), (0.7, 0.74), (-0.4, 0.4))]


def add(project, name, boxes, category="chair", labelled=False, **changes):
    project.add_parts(built_in_parts(category))
    new = furniture(name, boxes, category, seed=len(project.items()))
    return project.add_items([replace(new, labels=new.labels if labelled else {}, **changes)])[0]


def named(project, item):
    return [each.part and each.part.partition("/")[2] for each in project.segments(item)]


def truth(boxes):
    return [part for part, _ in boxes]


def lamp(random):
    height, shade, foot = random.uniform((0.4, 0.1, 0.08), (1.4, 0.25, 0.2))
    return [
        box("foot", (-foot, foot), (0, 0.04), (-foot, foot)),
        box("pole", (-0.02, 0.02), (0.04, height), (-0.02, 0.02)),
        box("shade", (-shade, shade), (height, height + 0.25), (-shade, shade)),
    ]


@pytest.mark.parametrize(
    ("boxes", "category"),
    [
        (ARMCHAIR, "chair"),
        (SEAT + SLATTED_BACK + legs(), "chair"),
        (SEAT + LADDER_BACK + PEDESTAL, "chair"),
        (TOP + legs(0.7, 0.03, 0.55, 0.35), "table"),
    ],
)
def test_the_templates_name_plain_furniture(project, boxes, category):
    item = add(project, "it", boxes, category)
    report = map_parts(project)
    assert named(project, item) == truth(boxes)
    assert (report.segments, report.learned_from) == (len(boxes), 0)
    assert {each.status for each in project.segments(item)} == {"suggested"}


@pytest.mark.parametrize("degrees", [0, 25, 90, 180])
def test_units_offset_up_axis_and_facing_do_not_matter(project, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    new = furniture("it", SEAT + SLATTED_BACK + legs())
    points = new.cloud.points @ [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]] @ Orientation("z").matrix * 1000 + 5e6
    project.add_parts(built_in_parts("chair"))
    [item] = project.add_items([replace(new, cloud=Cloud(points), labels={}, orientation=Orientation("z"))])
    map_parts(project)
    assert named(project, item) == truth(SEAT + SLATTED_BACK + legs())


def test_labels_and_named_groups_stay_as_they_are(project):
    item = add(project, "it", ARMCHAIR)
    with project.edit("Label") as edit:
        edit.label(item, [0], "chair/arm")
        edit.label(item, [1], None)
    project.suggest([(item.id, 2, "chair/seat", 0.9, "name")])
    assert map_parts(project).segments == len(ARMCHAIR) - 3
    assert named(project, item)[:3] == ["arm", None, "seat"]


def test_a_team_that_calls_pedestals_legs_is_followed(project):
    as_legs = SEAT + SOLID_BACK + [("leg", corners) for _, corners in PEDESTAL]
    for number in range(3):
        add(project, f"known {number}", as_legs, labelled=True)
    item = add(project, "it", as_legs)
    map_parts(project)
    assert named(project, item) == truth(as_legs)


@pytest.mark.parametrize("many", [1000, 5], ids=["forest", "all learners"])
def test_a_new_category_learns_from_a_few_shapes(project, monkeypatch, many):
    monkeypatch.setattr(mapping, "_MANY_EXAMPLES", many)
    random, parts = np.random.default_rng(0), []
    for name in truth(lamp(random)):
        parts.append(new_part("lamp", name, parts))
    project.add_parts(parts)
    items = [add(project, f"lamp {number}", lamp(random), "lamp") for number in range(10)]
    assert map_parts(project).needs_examples == ["lamp"]

    for number in range(3 if many == 1000 else 30):
        add(project, f"known {number}", lamp(random), "lamp", labelled=True)
    assert map_parts(project).needs_examples == []
    assert all(named(project, item) == ["foot", "pole", "shade"] for item in items)


def test_a_models_opinion_has_half_the_say_or_all_of_it(project):
    project.add_parts([new_part("lamp", "shade", [])])
    chair, lamp_item = add(project, "chair", ARMCHAIR), add(project, "lamp", SEAT, "lamp")
    report = map_parts(project, second_opinion=lambda item, parts: {0: np.eye(len(parts))[0]})
    assert (report.needs_examples, "trained model" in report.summary) == ([], True)
    assert project.segments(chair)[0].confidence == pytest.approx(0.5, abs=0.02)
    assert project.segments(lamp_item)[0][3:] == ("lamp/shade", "suggested", 1)


def test_a_new_orientation_is_measured_afresh(project):
    item = add(project, "it", ARMCHAIR, orientation=Orientation("-y"))
    map_parts(project)
    assert named(project, item) != truth(ARMCHAIR)
    with project.edit("Stand") as edit:
        edit.set_orientation(item, Orientation())
    map_parts(project)
    assert named(project, item) == truth(ARMCHAIR)


@pytest.mark.parametrize("count", [1, 2, 20_000])
def test_any_cloud_can_be_measured(count):
    points = np.random.default_rng(0).random((count, 3), np.float32) * (1, 0, 1)
    records = measure_segments(np.vstack([points, [np.nan] * 3]), np.arange(count + 1) % 7, "chair")
    assert records["segment"].tolist() == list(range(min(count, 7)))
    assert np.isfinite(records["values"]).all()


def test_a_typed_template_decides_by_its_measure():
    parts = [
        new_part("lamp", name, [], template={"forms": ["any"], "height": [[height, 0.1]]})
        for name, height in (("foot", 0.1), ("shade", 0.9))
    ]
    values = np.zeros((3, len(MEASURES)), np.float32)
    values[:, COLUMN["height"]] = 0, 0.5, 1
    assert template_chances(parts, values)[:, 1] == pytest.approx([0, 0.5, 1], abs=0.01)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ({"forms": ["a"], "hieght": [[0, 1]]}, "'hieght', which is no measure"),
        ({"forms": ["a", "b"], "height": [[0, 1]]}, "2 forms, but 1 entries"),
        ({"forms": ["a"], "height": [[0, 0]]}, "wrong at 'height'"),
    ],
)
def test_a_wrong_template_names_the_cause(template, message):
    with pytest.raises(InputError, match=message):
        template_chances([new_part("lamp", "foot", [], template=template)], np.zeros((1, len(MEASURES))))
