import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partlens.cloud import Orientation, per_point
from partlens.project.taxonomy import built_in_parts, new_part
from partlens.shapes.describe import measure, put_in_words
from partlens.shapes.describe_claims import Checker
from partlens.shapes.palettes import NAMED_COLOURS, colour_name
from support.furniture import ARMS, LADDER_BACK, PEDESTAL, SEAT, SLATTED_BACK, SOLID_BACK, box, furniture, legs

CHAIR = built_in_parts("chair")


def described(boxes, parts=CHAIR, **details):
    shape = furniture("shape", boxes, parts[0].category, **details)
    numbers = {segment: [part.id for part in parts].index(label) for segment, label in shape.labels.items()}
    point_parts = per_point(shape.segments, numbers, -1, np.int16)
    description = measure(shape.category, shape.cloud.upright(Orientation()), shape.cloud.colours, point_parts, parts)
    put_in_words(description, parts)
    return description


def record(description, name):
    return next(each for each in description.parts if each.name == name)


def test_a_slatted_chair_in_full():
    assert described(SEAT + SLATTED_BACK + legs(half=0.008), count=4096).sentences == [
        "A chair with a slatted brown back, a square red seat, four straight brown legs and no arms.",
        "A chair with a tall thin slatted brown back of five uprights, a thin square solid red seat, "
        "four thin straight brown legs and no arms.",
    ]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("back", "surface", "slats"),
    [(SOLID_BACK, "solid", None), (SLATTED_BACK, "slatted", 5), (LADDER_BACK, "ladder", 3)],
)
def test_slats_or_solid(back, surface, slats, seed):
    measured = record(described(SEAT + back + legs(), seed=seed), "back")
    assert (measured.surface, measured.slats) == (surface, slats)


def test_legs_are_counted_through_their_stretchers():
    stretchers = [box("leg", (x - 0.01, x + 0.01), (0.16, 0.18), (-0.2, 0.2)) for x in (-0.2, 0.2)]
    measured = record(described(SEAT + SOLID_BACK + legs(half=0.035) + stretchers), "leg")
    assert (measured.count, measured.thickness, measured.braced) == (4, "thick", True)


def test_a_base_stands_in_for_legs():
    brief = described(SEAT + SOLID_BACK + ARMS + PEDESTAL, coloured=False).sentences[0]
    assert brief == "A chair with a solid back, a square seat, two open arms and a pedestal base."


def test_a_narrow_table():
    top = box("top", (-0.7, 0.7), (0.75, 0.78), (-0.17, 0.17))
    brief = described([top, *legs(0.75, x=0.65, z=0.13)], built_in_parts("table")).sentences[0]
    assert brief == "A table with a rectangular brown top and four straight brown legs."


def test_nothing_is_called_absent_while_pieces_are_unnamed():
    description = described(SEAT + SOLID_BACK + legs() + [(None, corners) for _, corners in ARMS])
    assert description.absent == [] and "arm" not in " ".join(description.sentences)


def test_a_new_category_needs_no_code():
    parts = [new_part("bookcase", "shelf", [])]
    parts.append(new_part("bookcase", "door", parts))
    shelves = [box("shelf", (-0.4, 0.4), (y, y + 0.02), (-0.15, 0.15)) for y in (0.3, 0.6, 0.9)]
    floor = box("door", (-0.4, 0.4), (0, 0.9), (0.15, 0.17))
    assert "three rectangular shelves" in described([*shelves, floor], parts, coloured=False).sentences[0]


@given(st.integers(0, 999), st.integers(1, 200), st.lists(st.sampled_from([0, 1e-7, 1.0]), min_size=3, max_size=3))
def test_any_cloud_can_be_described(seed, count, extent):
    random = np.random.default_rng(seed)
    points = (random.uniform(-0.28, 0.28, (count + 1, 3)) * extent).astype(np.float32)
    points[-1] = np.nan
    point_parts = random.integers(-1, 2, count + 1).astype(np.int16)
    description = measure("chair", points, random.integers(256, size=points.shape, dtype=np.uint8), point_parts, CHAIR)
    put_in_words(description, CHAIR)
    assert [each.part for each in description.parts] == [CHAIR[n].id for n in np.unique(point_parts) if n >= 0]
    assert all(each.name in each.text for each in description.parts)


def test_colours_get_their_everyday_names():
    others = {"white": (245, 245, 240), "grey": (128, 130, 135), "beige": (222, 205, 170)}
    for name, rgb in [*NAMED_COLOURS.items(), *others.items(), ("brown", (214, 174, 120)), ("red", (128, 34, 52))]:
        assert colour_name(rgb) == name


@pytest.mark.parametrize(
    ("sentence", "about", "kept"),
    [
        ("A modern chair with a red seat.", None, True),
        ("A chair with two wooden armrests.", None, False),
        ("It is armless, with four legs.", None, True),
        ("The chair doesn't have any arms.", None, True),
        ("A chair with no legs or arms.", None, False),
        ("A backless chair.", None, False),
        ("A three-legged chair.", None, False),
        ("It has 4 brown legs and a red seat.", None, True),
        ("It has 4 red legs and a brown seat.", None, False),
        ("A blue chair.", None, False),
        ("An oval chair.", None, False),
        ("It stands on a swivel base.", None, False),
        ("It is round and padded.", "seat", False),
        ("The seat is square, not round.", "seat", True),
        ("The seat is not square.", "seat", False),
        ("The backrest is solid.", "back", False),
        ("It has vertical slats.", "back", True),
    ],
)
def test_a_models_sentence_is_kept_only_if_the_measurements_allow(sentence, about, kept):
    description = described(SEAT + SLATTED_BACK + legs())
    target = about and record(description, about)
    Checker(description, CHAIR).take(f"{sentence} And this one is cut of", target)
    assert ((target or description).notes, description.dropped) == (([sentence], []) if kept else ([], [sentence]))


def test_a_grey_shape_has_no_colour_or_material_to_see():
    description = described(SEAT + SOLID_BACK + legs(), coloured=False)
    Checker(description, CHAIR).take("It is gray. It is plastic. It is smooth.", record(description, "seat"))
    assert description.dropped == ["It is gray.", "It is plastic."]
    assert record(description, "seat").appearance == ["smooth"]


def test_the_rows_of_a_voxel_grid_are_no_slats():
    shape = furniture("shape", SEAT + SOLID_BACK, count=50_000)
    voxels, firsts = np.unique(np.rint(shape.cloud.upright(Orientation()) * 40), axis=0, return_index=True)
    description = measure("chair", voxels / 40, None, 1 - shape.segments[firsts], CHAIR)
    assert [each.surface for each in description.parts] == ["solid", "solid"]


def test_legs_are_not_counted_when_the_back_stands_on_posts_of_its_own():
    posts = [("back" if corners[0, 2] < 0 else part, corners) for part, corners in legs()]
    assert record(described(SEAT + SOLID_BACK + posts), "leg").count is None
