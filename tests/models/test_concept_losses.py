import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from partlens.landmarks.grids import neighbours, read_at
from partlens.models import concept_losses
from partlens.models.concept_head import ConceptHead, load_head, save_head
from partlens.models.settings import ConceptSettings


def test_the_3d_loss_is_info_nce_in_both_directions():
    first, second = torch.tensor([[1.0, 0]]), torch.tensor([[0.6, 0.8]])
    negatives = torch.tensor([[[0.0, 1], [-1, 0]]])
    one_way = math.log(1 + math.exp((0 - 0.6) / 0.5) + math.exp((-1 - 0.6) / 0.5))
    other_way = math.log(1 + math.exp((0.8 - 0.6) / 0.5) + math.exp((-0.6 - 0.6) / 0.5))
    loss = concept_losses.contrastive_loss(first, second, negatives, 0.5)
    assert loss.item() == pytest.approx((one_way + other_way) / 2)


def test_the_image_loss_follows_the_formula_photo_by_photo():
    random = np.random.default_rng(0)
    photos, labels, expected = [random.normal(0, 2, (cells, 3)) for cells in (5, 9)], [2, 0], 0
    for y, label in zip(photos, labels, strict=True):
        m = np.exp(y) / (math.e + np.exp(y).sum(axis=1, keepdims=True))
        pooled = (m * y).sum(axis=0) / (1 + m.sum(axis=0)) + (1 - m.mean(axis=0)) ** 3 * np.log(0.01 + m.mean(axis=0))
        expected += (np.log(np.exp(pooled).sum()) - pooled[label]) / 2
    scores = functional.pad(torch.tensor(np.vstack(photos)), (1, 0), value=1)
    loss = concept_losses.image_loss(scores, torch.tensor([0] * 5 + [1] * 9), torch.tensor(labels))
    assert loss.item() == pytest.approx(expected)


def test_refinement_mends_a_hole_and_stops_at_a_change_of_colour():
    colours = torch.zeros(8, 8, 3)
    colours[:, 4:] = 200
    left = (colours[..., 0] == 0).float()
    holed = left.clone()
    holed[4, 2] = 0
    masks = torch.stack([holed, 1 - holed], dim=-1).flatten(0, 1)
    refined = concept_losses.refined(masks, colours.flatten(0, 1), torch.tensor(neighbours(8, 8)))
    assert refined[:, 0].view(8, 8).numpy() == pytest.approx(left.numpy(), abs=0.12)
    assert refined.sum(dim=1).numpy() == pytest.approx(1, abs=1e-5)


def test_only_confident_pixels_of_the_photos_own_concept_become_targets():
    masks = torch.tensor([[0.9, 0.1, 0], [0.1, 0, 0.9], [0, 1, 0], [0.5, 0, 0.5], [0.85, 0.15, 0]])
    targets = concept_losses.confident_targets(masks, torch.tensor([0, 0, 0, 0, 1]), torch.tensor([1, 0]))
    assert targets.tolist() == [0, 2, concept_losses.IGNORED, concept_losses.IGNORED, 0]


def test_the_pixel_loss_weighs_the_rarer_class_more_and_skips_a_photo_without_its_concept():
    chances = torch.tensor([[0.5, 0.5], [0.8, 0.2], [0.9, 0.1], [0.3, 0.7], [0.6, 0.4]])
    targets, photos = torch.tensor([1, 0, 0, concept_losses.IGNORED, 0]), torch.tensor([0, 0, 0, 0, 1])
    first_photo = -(2 / 4 * math.log(0.5) + 1 / 4 * math.log(0.8) + 1 / 4 * math.log(0.9)) / 4
    assert concept_losses.pixel_loss(chances.log(), targets, photos, 2).item() == pytest.approx(first_photo / 2)


@pytest.mark.parametrize("shape", [(1, 1), (3, 5)])
def test_reading_between_cells_is_bilinear(shape):
    random = np.random.default_rng(0)
    grid, xy = random.random((*shape, 2), np.float32), random.uniform(-0.1, 1.1, (50, 2)).astype(np.float32)
    planes, places = torch.tensor(grid).permute(2, 0, 1)[None], torch.tensor(xy)[None, None] * 2 - 1
    expected = functional.grid_sample(planes, places, padding_mode="border", align_corners=False)[0, :, 0].T
    assert read_at(grid, xy) == pytest.approx(expected.numpy(), abs=1e-5)


def test_the_head_gives_unit_descriptors_and_a_fixed_background_and_survives_saving(tmp_path):
    head, features = ConceptHead(ConceptSettings(hidden=16, width=8), 12, 3).eval(), torch.randn(4, 5, 12)
    descriptors = head.descriptors(features).detach()
    assert descriptors.norm(dim=-1).numpy() == pytest.approx(1, abs=1e-5)
    assert head.descriptors(7 * features).detach().numpy() == pytest.approx(descriptors.numpy(), abs=1e-4)
    save_head(tmp_path / "head", head)
    scores = load_head(tmp_path / "head").score_grid(features.numpy())
    assert (scores[..., 0] == 1).all()
    assert scores == pytest.approx(head.scores(descriptors).detach().numpy())


def test_paint_names_a_class_and_the_3d_points_only_tell_background_from_the_rest():
    scores = torch.tensor([[0.2, 0.5, 0.3]]).log()
    assert concept_losses.paint_loss(scores, torch.tensor([2])).item() == pytest.approx(-math.log(0.3))
    assert concept_losses.background_loss(scores).item() == pytest.approx(-math.log(0.2))
    assert concept_losses.foreground_loss(scores).item() == pytest.approx(-math.log(0.8))
    assert concept_losses.foreground_loss(scores[:0]) == 0
