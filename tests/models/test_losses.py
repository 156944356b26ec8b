from math import exp, log, sqrt

import pytest
import torch

from partlens.models import losses
from partlens.models.part_model import Reading


def reading(attention=(), **given):
    blank = dict.fromkeys(["whole", "vectors", "estimate", "details", "activation", "assignment", "embeddings"])
    tensors = {name: torch.tensor([value]) for name, value in given.items()}
    return Reading(attentions=[torch.tensor([attention])], **blank | tensors)


def test_info_nce_on_pairs_is_clips_loss():
    logits = torch.tensor([[2.0, 0.0], [1.0, 3.0]])
    rows = log(1 + exp(-2)) + log(1 + exp(-2))
    columns = log(1 + exp(-1)) + log(1 + exp(-3))
    assert losses.info_nce(logits, torch.arange(2)).item() == pytest.approx((rows + columns) / 4)


def test_captions_of_one_shape_are_not_each_others_negatives():
    logits = torch.tensor([[2.0, 0.0], [5.0, 1.0], [1.0, 3.0]])
    rows = log(1 + exp(-2)) + log(1 + exp(-4)) + log(1 + exp(-2))
    columns = log(1 + exp(1 - 2)) + log(1 + exp(1 - 5)) + log(1 + exp(0 - 3) + exp(1 - 3))
    assert losses.info_nce(logits, torch.tensor([0, 0, 1])).item() == pytest.approx((rows + columns) / 6)


def test_info_nce_stays_finite_when_one_shape_owns_every_caption():
    logits = torch.zeros(2, 3, requires_grad=True)
    loss = losses.info_nce(logits, torch.tensor([1, 1]))
    loss.backward()
    assert loss.item() == pytest.approx(log(3) / 2)
    assert logits.grad.isfinite().all()


def test_pooling_weighs_slots_by_activation_and_the_soft_mask():
    pooled = losses.pooled_parts(reading(activation=[0.5, 0.7], embeddings=[[1.0, 0.0], [0.0, 1.0]]))
    first, second = 0.5 * 0.5, 0.7 / (1 + exp(-2))
    assert pooled[0].tolist() == pytest.approx([weight / sqrt(first**2 + second**2) for weight in (first, second)])


def test_within_sample_loss_weighs_cosines_by_correspondence_and_ignores_the_dustbin():
    points = reading(assignment=[[1.0, 0.0, 0.0], [0.0, 0.5, 0.5]], embeddings=[[2.0, 0.0], [0.0, 1.0]])
    text = reading(assignment=[[0.8, 0.0, 0.2], [0.0, 0.4, 0.6]], embeddings=[[3.0, 4.0], [0.0, -1.0]])
    expected = 1 - (0.8 * 0.6 + 0.2 * -1) / (0.8 + 0.2)
    assert losses.within_sample_losses(points, text, torch.tensor([0])).item() == pytest.approx(expected, abs=1e-5)


def test_label_loss_goes_through_attention_and_skips_unlabelled_points():
    points = reading(attention=[[0.9, 0.2, 0.5], [0.1, 0.8, 0.5]], assignment=[[1.0, 0.0, 0.0], [0.25, 0.5, 0.25]])
    expected = -(log(0.9 + 0.1 * 0.25) + log(0.8 * 0.5)) / 2
    assert losses.target_losses(points, torch.tensor([[0, 1, -1]])).mean().item() == pytest.approx(expected, abs=1e-5)
    assert losses.target_losses(points, torch.tensor([[-1, -1, -1]])).numel() == 0


def test_presence_loss_wants_slots_that_hold_nothing_or_only_clutter_inactive():
    points = reading(attention=[[1.0, 0.0], [0.0, 0.0], [0.0, 1.0]], activation=[0.8, 0.3, 0.4])
    values = losses.presence_losses(points, torch.tensor([[True, False]]))
    assert values[0].tolist() == pytest.approx([-log(0.8), -log(0.7), -log(0.6)], abs=1e-5)


def test_overlap_loss_is_a_smoothed_iou_of_each_part_on_the_points_with_targets():
    points = reading(attention=[[1.0, 0.5, 0.0], [0.0, 0.5, 1.0]], assignment=[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
    values = losses.overlap_losses(points, torch.tensor([[0, 0, -1]]))
    assert values[0].tolist() == pytest.approx([1 - (1.5 + 1) / (2 + 1), 1 - 1 / (0.5 + 1)])
    assert losses.overlap_losses(points, torch.tensor([[-1, -1, -1]])).numel() == 0


def test_only_a_part_that_is_never_found_is_taught_through_the_spare_slots():
    def rescue(assignment, shapes=4):
        one = reading(attention=[[0.999, 0.998], [0.001, 0.002]], assignment=assignment)
        one.attentions, one.assignment = (
            [one.attentions[0].expand(shapes, -1, -1)],
            one.assignment.expand(shapes, -1, -1),
        )
        return losses.rescue_losses(one, torch.tensor([[0, 1]] * shapes)).tolist()

    shared = [[0.7, 0.3, 0.0], [0.1, 0.2, 0.7]]
    assert rescue(shared) == pytest.approx([-log(0.002 * 0.2)] * 4)
    assert rescue(shared, shapes=3) == []
