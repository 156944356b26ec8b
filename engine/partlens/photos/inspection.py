"""Looking inside the matcher: where each word looks, and what the predictors make of a masked pair."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy.ndimage import gaussian_filter
from torch import Tensor

from partlens.errors import InputError
from partlens.models.device import quickest_precision
from partlens.models.masking import mask_patches, mask_tokens
from partlens.models.matcher import DIRECTIONS, l1_errors, unit
from partlens.models.words import Word, words_of
from partlens.photos.embedding import PhotoEmbedder
from partlens.photos.readings import Errors, MaskedPair, WordMaps
from partlens.project import Item, Project
from partlens.search.base_searcher import check_query
from partlens.search.results import Query

_ZOOM = 2  # B/32's own grid is only 7 patches wide
_BLUR = 0.6  # patches
_CLEAR_PEAK = 0.03  # of cosine. A word whose best patch stands out less, such as "and", stays faint


@torch.no_grad()
def locate_words(embedder: PhotoEmbedder, item: Item, text: str) -> WordMaps:
    """Each word is read alone and set against each patch, less what that patch scores for any text at all."""
    check_query(Query(text), "a red coat")
    stems, words = embedder.stems, [word.text for word in words_of(text)]
    pixels = stems.pixels([item], _ZOOM)
    with quickest_precision(stems.device):
        patches = unit(embedder.tails.patch_values(stems.of_pixels(pixels)))[0].cpu().numpy()
    whole, alone = embedder.queries([text]), embedder.queries(["", *words])
    scores = (np.vstack([whole, alone[1:]]) - alone[0]) @ patches.T
    grids = gaussian_filter(scores.reshape(len(scores), pixels.shape[1] // stems.patch, -1), _BLUR, axes=(1, 2))
    raised = (grids - np.median(grids, axis=(1, 2), keepdims=True)).clip(0)
    maps = (raised / raised.max(axis=(1, 2), keepdims=True).clip(_CLEAR_PEAK)) ** 2
    return WordMaps(words, maps[1:], maps[0], float(embedder.items([item])[0] @ whole[0]))


@torch.no_grad()
def mask_pair(embedder: PhotoEmbedder, item: Item, text: str, seed: int = 0) -> MaskedPair:
    check_query(Query(text), "a red coat")
    stems, model, words, random = embedder.stems, embedder.model, words_of(text), np.random.default_rng(seed)
    if not words:
        raise InputError("The text has no words to mask.")
    stranger = _stranger(embedder.project, item, text, random)
    pixels = stems.pixels([item, stranger[0]] if stranger else [item])
    tokens, real = stems.tokens([text, stranger[1]] if stranger else [text])
    hidden_tokens = mask_tokens(real[:1].cpu().numpy(), random)
    masked_pixels, hidden_patches = mask_patches(pixels[:1], stems.patch, random)

    of_text = of_image = None
    if model and model.predictors:
        hide = torch.tensor(hidden_tokens, device=stems.device)
        whole_words, patches = (
            model.words(stems.of_tokens(tokens, real)),
            model.patches(stems.of_pixels(pixels).float()),
        )
        if "text" in model.predictors:
            masked = model.words(stems.of_tokens(tokens[:1], real[:1], hide), hide)
            predicted = model.predictors["text"](masked.expand(len(patches), -1, -1), patches)
            of_text = _errors(predicted, masked, whole_words, hidden_tokens[0, 1:], lambda each: _by_word(each, words))
        if "image" in model.predictors:
            masked, grid = model.patches(stems.of_pixels(masked_pixels).float()), hidden_patches.shape[1:]
            predicted = model.predictors["image"](masked.expand(len(real), -1, -1), whole_words, real)
            of_image = _errors(predicted, masked, patches, hidden_patches.ravel(), lambda each: each.reshape(grid))
    lacking = " or ".join(name for name in DIRECTIONS if not model or name not in model.predictors)
    notes = [f"The model in use has no {lacking} predictor. Train one with the default recipe."] * bool(lacking)
    masked_words = [bool(share) for share in _by_word(hidden_tokens[0, 1:], words)]
    return MaskedPair(
        pixels[0], masked_pixels[0], [word.text for word in words], masked_words, of_text, of_image, notes
    )


def _stranger(project: Project, item: Item, text: str, random: np.random.Generator) -> tuple[Item, str] | None:
    """A photo of another identity, with one of its captions."""
    query = """SELECT items.id, text FROM photos JOIN items ON items.id = photos.item JOIN captions USING (item)
               WHERE length AND NOT removed AND geometry != :geometry AND text != :text
                 AND NOT coalesce(identity = (SELECT identity FROM photos WHERE item = :item), 0) LIMIT 1000"""
    rows = project.database.execute(query, {"item": item.id, "geometry": item.geometry, "text": text}).fetchall()
    if not rows:
        return None
    other, caption = rows[random.integers(len(rows))]
    return project.item(other), caption


def _by_word(values: np.ndarray, words: Sequence[Word]) -> np.ndarray:
    return np.array([values[word.tokens].mean() for word in words], np.float32)


def _errors(
    predicted: Tensor, masked: Tensor, wanted: Tensor, places: np.ndarray, arrange: Callable[[np.ndarray], np.ndarray]
) -> Errors:
    """`predicted` has the pair's own prediction, and then perhaps the one from the stranger."""
    unaided, own, *others = l1_errors(torch.cat([masked, predicted]), wanted[:1])[:, 1:].cpu().numpy()
    mismatched = float(others[0][places].mean()) if others else None
    return Errors(arrange(own), float(own[places].mean()), float(unaided[places].mean()), mismatched)
