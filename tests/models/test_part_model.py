from math import atan2, pi, sqrt

import numpy as np
import pytest
import torch
from torch.nn import functional

from partlens.errors import ModelError
from partlens.geometry.surroundings import SHAPE
from partlens.models.checkpoints import load_model, save_model
from partlens.models.encoders import Encoded, Points, Tokens, _max_over, neighbour_geometry
from partlens.models.part_model import PartModel
from partlens.models.settings import ModelSettings
from partlens.models.slots import Prototypes, SlotAttention, _extent

SETTINGS = ModelSettings(width=16, global_width=12, geometry_width=6, part_width=10, slots=5)
CLIP_WIDTH = 20


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def model():
    return PartModel(SETTINGS, 3, (2, 5, CLIP_WIDTH)).eval()


def some_points(shapes=2, count=30):
    positions, around = torch.randn(shapes, count, 3), torch.randint(200, (shapes, count, *SHAPE))
    return Points(positions, positions.sin(), torch.randn(shapes, count, 4, 3) / 20, around, positions.abs().amax(1))


def test_neighbour_geometry():
    length = sqrt(9 + 16 + 144)
    expected = [3, 4, 12, length, 169, 3 / 13, 4 / 13, 12 / 13, atan2(3, 12), atan2(4, sqrt(153))]
    features = neighbour_geometry(torch.tensor([[3.0, 4.0, 12.0], [0.0, 2.0, 0.0], [0.0, 0.0, 0.0]]))
    assert features[0].tolist() == pytest.approx(expected)
    assert features[1, -1].item() == pytest.approx(pi / 2)
    assert features[2].tolist() == [0] * 10


@pytest.mark.parametrize("shape", [(3, 7, 5), (1, 1, 4)])
def test_pooled_maximum_equals_the_plain_one(shape):
    values = torch.randn(shape)
    assert torch.equal(_max_over(values), values.amax(dim=-2))


def test_slot_attention_equals_the_method_written_out():
    module = SlotAttention(SETTINGS, spatial=True)
    local, geometry, positions = torch.randn(30, 16), torch.randn(30, 6), torch.randn(30, 3)
    keys, values = module.key(local) + module.geometry_key(geometry), module.value(local)
    slots = module.start
    for _ in range(SETTINGS.iterations):
        attention = (module.query(slots) @ keys.T / 4).softmax(dim=0)
        weights = attention / attention.sum(dim=1, keepdim=True)
        slots = module.update(weights @ values + module.extent(_extent(attention, weights, positions)), slots)
        slots = slots + module.refine(slots)

    fast_slots, fast_attention = module(Encoded(None, local[None], None, geometry[None], positions[None]))
    torch.testing.assert_close(fast_slots[0], slots, atol=1e-3, rtol=0)
    torch.testing.assert_close(fast_attention[-1][0], attention, atol=1e-3, rtol=0)


def test_assignment_follows_the_formula_and_inactive_slots_fall_into_the_dustbin():
    prototypes = Prototypes(SETTINGS, 3, CLIP_WIDTH)
    slots, activation = torch.randn(1, 2, 16), torch.tensor([[0.8, 0.0]])
    assignment = prototypes.assign(functional.normalize(slots, dim=-1), activation)
    cosines = functional.cosine_similarity(slots[0, :1], torch.cat([prototypes.vectors(), prototypes.dustbin]))
    odds = (cosines / 0.1).exp() * torch.tensor([0.8, 0.8, 0.8, 0.2])
    torch.testing.assert_close(assignment[0, 0], odds / odds.sum())
    assert assignment[0, 1, -1] > 0.95


def test_a_text_reads_the_same_beside_a_longer_one(model):
    short, long = torch.randn(3, 2, CLIP_WIDTH), torch.randn(11, 2, CLIP_WIDTH)
    alone = model.text_vectors(model.read_texts(Tokens(short, torch.tensor([3]))))
    padded = model.text_vectors(model.read_texts(Tokens(torch.cat([long, short]), torch.tensor([11, 3]))))
    torch.testing.assert_close(padded[1], alone[0])


def test_the_image_prior_reaches_captions_but_never_a_query(model):
    tokens = Tokens(torch.randn(4, 2, CLIP_WIDTH), torch.tensor([4]))
    caption, query = model.read_captions(tokens, torch.ones(1, 5))
    assert torch.equal(query.activation, model.read_texts(tokens).activation)
    torch.testing.assert_close(caption.activation, 0.3 + 0.7 * query.activation)


def test_the_order_of_the_points_does_not_matter(model):
    points, order = some_points(), torch.randperm(30)
    shuffled = Points(
        points.positions[:, order],
        points.colours[:, order],
        points.offsets[:, order],
        points.surroundings[:, order],
        points.reach,
    )
    views, prior = model.read_views(torch.randn(2, 2, 5, CLIP_WIDTH))
    first, second = (model.shape_vectors(model.read_points(each, prior), views) for each in (points, shuffled))
    torch.testing.assert_close(first, second, atol=1e-4, rtol=0)
    lengths = [block.norm().item() for block in first[0].split(model.block_sizes)]
    assert lengths == pytest.approx([1] * 4)


def test_an_unclaimed_part_gets_its_absent_vector(model):
    views, prior = model.read_views(torch.randn(2, 2, 5, CLIP_WIDTH))
    points = model.read_points(some_points(), prior)
    points.assignment[..., 2] = 0
    last_part = model.shape_vectors(points, views)[0, -10:]
    nothing = functional.pad(functional.layer_norm(model.absent[2], (16,), eps=1e-3), (0, 16))
    torch.testing.assert_close(last_part, functional.normalize(model.shape_head(nothing), dim=0))


def test_a_saved_model_loads_the_same_and_a_damaged_one_says_so(model, tmp_path):
    path = tmp_path / "model"
    save_model(path, model)
    tokens = Tokens(torch.randn(4, 2, CLIP_WIDTH), torch.tensor([4]))
    loaded = load_model(path)
    assert np.array_equal(*(each.text_vectors(each.read_texts(tokens)).detach() for each in (model, loaded)))
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ModelError, match="damaged"):
        load_model(path)


def test_a_model_takes_over_each_known_parts_weights_wherever_that_part_now_stands(model):
    grown = PartModel(SETTINGS, 3, (2, 5, CLIP_WIDTH))
    fresh = grown.absent[1].clone()
    grown.start_from(model, [2, None, 0])
    assert torch.equal(grown.absent, torch.stack([model.absent[2], fresh, model.absent[0]]))
    assert torch.equal(grown.prototypes.offset[0], model.prototypes.offset[2])
    assert torch.equal(grown.point_branch.attention.start, model.point_branch.attention.start)
