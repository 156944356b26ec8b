import hashlib
import re
from collections import Counter

import numpy as np
import pytest
from scipy.spatial import KDTree

from partlens.demo.furniture import generate
from partlens.demo.solids import ROUND, Rod, Slab, turned
from partlens.project.taxonomy import built_in_parts


@pytest.fixture(scope="module")
def shapes():
    return list(generate(400))


def fingerprint(shapes):
    return hashlib.sha256(b"".join(each.cloud.points.tobytes() + each.cloud.colours.tobytes() for each in shapes))


def test_the_shapes_are_those_that_the_shipped_embeddings_were_made_from(shapes):
    assert fingerprint(shapes).hexdigest()[:16] == "61d324fbd05f6112"


def test_a_platform_whose_sines_differ_in_the_last_bit_makes_the_same_shapes(shapes, monkeypatch):
    for name in ("sin", "cos", "tan", "hypot"):
        exact = getattr(np, name)
        monkeypatch.setattr(np, name, lambda *values, exact=exact: np.nextafter(exact(*values), np.inf))
    assert fingerprint(generate(60)).digest() == fingerprint(shapes[:60]).digest()


def test_another_seed_gives_other_shapes(shapes):
    assert not {each.cloud.geometry_hash() for each in shapes} & {
        each.cloud.geometry_hash() for each in generate(20, seed=1)
    }


def test_every_shape_is_whole_labelled_and_captioned(shapes):
    assert len({each.name for each in shapes}) == len({each.cloud.geometry_hash() for each in shapes}) == 400
    parts = {part.id for category in ("chair", "table") for part in built_in_parts(category)}
    assert {part for each in shapes for part in each.labels.values()} == parts
    for shape in shapes:
        assert 3500 < len(shape.cloud) < 4700 and shape.cloud.valid.all()
        assert set(shape.labels) == set(shape.segments.tolist())
        assert len(shape.captions) >= 5
        assert not any(re.search(r"[*|]|  |\ba [aeiou]", text) for text, _ in shape.captions)


def test_no_piece_floats(shapes):
    for shape in shapes[:120]:
        points = shape.cloud.points
        for segment in shape.labels:
            own = shape.segments == segment
            assert KDTree(points[~own]).query(points[own])[0].min() < 0.05, (shape.name, segment)


def test_a_few_train_shapes_have_one_wrong_label(shapes):
    wrong = Counter(
        (given.name, given.split)
        for given, true in zip(shapes, generate(400, mistakes=False), strict=True)
        for segment in given.labels
        if given.labels[segment] != true.labels[segment]
    )
    assert 6 <= len(wrong) <= 24
    assert set(wrong.values()) == {1} and {split for _, split in wrong} == {"train"}


def test_captions_tell_the_truth_about_arms():
    said = Counter()
    for shape in generate(150, mistakes=False):
        for text, _ in shape.captions:
            if re.search(r"\barm", text):
                denied = bool(re.search(r"armless|(no|without) arm", text))
                assert denied != ("chair/arm" in shape.labels.values()), text
                said[denied] += 1
    assert min(said[True], said[False]) > 50


def test_solids_are_sampled_by_area():
    disc = turned((0, 0, 0), (0, 1e-9, 0), [(0, 0), (1, 1)]).sample(0.02)
    assert len(disc) == pytest.approx(np.pi / 0.02**2, rel=0.01)
    assert np.mean(np.linalg.norm(disc, axis=1) < 0.5) == pytest.approx(0.25, abs=0.01)
    tube = Rod([(0, 0, 0), (0, 2, 0)], 0.1).sample(0.02)
    assert np.hypot(tube[:, 0], tube[:, 2]) == pytest.approx(0.1, rel=0.01)
    upright = Slab((0, 1, 0), 2.0, 1.0, 0.1, ROUND, pitch=np.pi / 2).sample(0.02)
    assert np.ptp(upright, axis=0) == pytest.approx([2.0, 1.0, 0.1], rel=0.01)
