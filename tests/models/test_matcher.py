import math

import numpy as np
import open_clip
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from partlens.models.clip import Tails, load_clip
from partlens.models.device import quickest_precision
from partlens.models.masking import mask_patches, mask_tokens
from partlens.models.matcher import Matcher, Predictor, Texts, identity_contrast, l1_errors
from partlens.models.matcher_settings import MatcherSettings


@pytest.fixture
def small_clip():
    torch.manual_seed(0)
    vision = {"image_size": 64, "patch_size": 16, "width": 64, "layers": 3}
    return open_clip.CLIP(64, vision, {"width": 64, "heads": 2, "layers": 2, "vocab_size": 50}).eval()


@given(st.lists(st.integers(1, 75), min_size=1, max_size=5), st.integers(0, 1000))
def test_a_tenth_to_a_fifth_of_the_words_is_masked_and_never_a_mark(lengths, seed):
    real = np.arange(77) < np.array(lengths)[:, None] + 2
    for row, length in zip(mask_tokens(real, np.random.default_rng(seed)), lengths, strict=True):
        assert not row[0] and not row[length + 1 :].any()
        assert length / 10 <= row.sum() <= max(length / 5, 1)


def test_a_fifth_to_three_tenths_of_an_image_becomes_one_colour_or_noise():
    images = np.random.default_rng(0).integers(256, size=(20, 96, 32, 3), dtype=np.uint8)
    before = images.copy()
    masked, patches = mask_patches(images, 8, np.random.default_rng(1))
    pixels = patches.repeat(8, axis=1).repeat(8, axis=2)
    assert np.array_equal(images, before) and np.array_equal(masked[~pixels], images[~pixels])
    assert (masked[pixels] != images[pixels]).mean() > 0.98
    assert all(0.2 <= each.mean() <= 0.3 for each in patches)
    colours = {len(np.unique(image[own], axis=0)) for image, own in zip(masked, pixels, strict=True)}
    assert 1 in colours and max(colours) > 500


def test_the_contrastive_loss_spreads_its_target_over_an_identitys_photos():
    logits = torch.tensor([[3.0, 1.0, 1.0], [1.0, 1.0, 2.0]]).log()
    same = torch.tensor([[True, True, False], [False, False, True]])
    by_text = (-(math.log(3 / 5) + math.log(1 / 5)) / 2 - math.log(2 / 4)) / 2
    by_photo = -(math.log(3 / 4) + math.log(1 / 2) + math.log(2 / 3)) / 3
    assert identity_contrast(logits, same).item() == pytest.approx((by_text + by_photo) / 2)


def test_l1_is_the_mean_absolute_difference_of_each_token():
    assert l1_errors(torch.tensor([[1.0, -2.0], [0.0, 0.0]]), torch.tensor([[0.0, 2.0], [1.0, 0.0]])).tolist() == [
        2.5,
        0.5,
    ]


def test_a_predictor_reads_the_other_modality_but_not_its_padding():
    torch.manual_seed(0)
    predictor, masked, other = Predictor(64), torch.randn(1, 3, 64), torch.randn(1, 4, 64)
    assert torch.equal(predictor(masked, other), masked)
    torch.nn.init.normal_(predictor.attention.out_proj.weight)
    real = torch.tensor([[True, True, False, False]])
    torch.testing.assert_close(predictor(masked, other, real), predictor(masked, other[:, :2]), atol=1e-4, rtol=1e-4)
    assert not torch.allclose(predictor(masked, other), predictor(masked, other[:, :2]))


@pytest.mark.parametrize("layers", [1, 2, 48])
def test_the_quick_pooled_features_are_those_of_the_full_layers(small_clip, layers):
    tails, hidden = Tails(small_clip, layers, up_to_all=True), torch.randn(2, 6, 64)
    real = torch.arange(6) < torch.tensor([[3], [6]])
    assert (len(tails.text_blocks), len(tails.image_blocks)) == (min(layers, 2), min(layers, 3))
    torch.testing.assert_close(tails.whole_images(hidden), tails.images(hidden)[:, 0])
    torch.testing.assert_close(tails.whole_texts(hidden, real), tails.texts(hidden)[[0, 1], [2, 5]])


def test_the_mask_token_is_learned_and_reaches_only_later_tokens(small_clip):
    model = Matcher(MatcherSettings(), Tails(small_clip, 1), ["text"])
    texts, masked = Texts(torch.randn(1, 5, 64), torch.ones(1, 5, dtype=bool)), (torch.arange(5) == 2)[None]
    model.words(texts, masked)[0, -1, 0].backward()
    assert model.mask_token.grad.abs().sum() > 0 and list(model.predictors) == ["text"]
    torch.nn.init.normal_(model.mask_token)
    assert (model.words(texts, masked) != model.words(texts)).any(dim=-1).tolist() == [[False, False, True, True, True]]


def test_the_person_frame_matches_open_clips_own_resampling():
    name = MatcherSettings().clip
    stock = open_clip.create_model(*name.split("/"), force_image_size=(384, 128)).eval()
    pixels = np.random.default_rng(0).integers(256, size=(1, 12, 4, 3), dtype=np.uint8).repeat(32, 1).repeat(32, 2)
    mean, std = (torch.tensor(each) for each in (open_clip.OPENAI_DATASET_MEAN, open_clip.OPENAI_DATASET_STD))
    clip = load_clip(name)
    with torch.no_grad():
        wanted = stock.encode_image(((torch.tensor(pixels) / 255 - mean) / std).permute(0, 3, 1, 2))
        with quickest_precision(clip.device):
            ours = clip.last_layer.whole_images(clip.image_stem(pixels, 1))
    assert torch.cosine_similarity(ours.float().cpu(), wanted).item() > 0.995
