"""How the matcher learns from pairs of a photo and a text."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from partlens.errors import InputError
from partlens.models.clip import Tails, pretrained_clip
from partlens.models.device import mixed_precision
from partlens.models.masking import mask_patches, mask_tokens
from partlens.models.matcher import Matcher, identity_contrast, l1_errors, save_matcher, unit
from partlens.photos.embedding import PhotoEmbedder
from partlens.photos.pairs import Pair
from partlens.progress import Progress
from partlens.project import Project
from partlens.search.metrics import ranking_scores
from partlens.training import ranks
from partlens.training.photo_recipe import PhotoRecipe


def spread(vectors: np.ndarray) -> float:
    """The mean squared distance of unit vectors from their mean, in per cent. It is 0 when all are the same."""
    return 100 * float(vectors.var(axis=0).sum())


def validate(embedder: PhotoEmbedder, pairs: Sequence[Pair], progress: Progress) -> dict[str, float]:
    gallery = list({pair.photo.item.id: pair for pair in pairs}.values())
    photos = embedder.photos([pair.photo for pair in gallery], progress)
    texts = embedder.texts([pair.text for pair in pairs], progress)
    scores = ranking_scores(texts, _groups(pairs), photos, _groups(gallery))
    metrics = {name: float(scores[name].mean()) for name in ("rank1", "map")}
    return metrics | {"spread": min(spread(photos), spread(texts))}


class MatchTask:
    def __init__(
        self,
        project: Project,
        recipe: PhotoRecipe,
        pairs: Sequence[Pair],
        validation: Sequence[Pair],
        progress: Progress,
    ) -> None:
        self._recipe, self._validation, settings = recipe, validation, recipe.model
        by_photo = defaultdict(list)
        for pair in pairs:
            by_photo[pair.photo.item.id].append(pair)
        self._photos = list(by_photo.values())
        self._batch = min(recipe.photos, len(self._photos))
        if self._batch < ranks.count():
            raise InputError(f"A batch of {self._batch} photos cannot be shared among {ranks.count()} processes.")

        tails = Tails(pretrained_clip(settings.clip, progress), settings.clip_layers, up_to_all=True)
        torch.manual_seed(recipe.seed)
        self.model = Matcher(settings, tails, recipe.active_losses)
        self.underfitting: list[nn.Module] = []
        self._embedder = PhotoEmbedder(project, settings, self.model)
        self._stems = self._embedder.stems
        self.model.to(self._stems.device, torch.float32)

        comes_round_again = recipe.steps * self._batch > len(self._photos)
        needed = [*validation, *(pairs if comes_round_again else ())]
        self._stems.prepare([pair.photo.item for pair in needed], [pair.text for pair in needed], progress)

    def losses(self, random: np.random.Generator, step: int) -> dict[str, Tensor]:
        recipe, weights = self._recipe, self._recipe.active_losses
        epoch, place = divmod(step, len(self._photos) // self._batch)
        photos = [self._photos[row] for row in self._order(epoch)[place * self._batch : (place + 1) * self._batch]]
        batch = [[own[row] for row in random.permutation(len(own))[: recipe.captions]] for own in photos]
        masked = [own[0] for own in batch[ranks.own() :: ranks.count()]][: max(recipe.masked // ranks.count(), 1)]
        terms = {"contrastive": self._contrast(batch)} if "contrastive" in weights else {}
        if self.model.predictors:
            terms |= self._predictions(masked, random)
        return {name: weight * terms[name] for name, weight in weights.items()}

    def validate(self, progress: Progress) -> tuple[float, dict[str, float]]:
        metrics = validate(self._embedder, self._validation, progress)
        return (metrics["rank1"] + metrics["map"]) / 2, metrics

    def save(self, path: Path) -> None:
        save_matcher(path, self.model)

    def _order(self, epoch: int) -> np.ndarray:
        return np.random.default_rng([self._recipe.seed, epoch, 1]).permutation(len(self._photos))

    def _contrast(self, batch: list[list[Pair]]) -> Tensor:
        device, tails = self._stems.device, self.model.clip
        mine = np.arange(len(batch)) % ranks.count() == ranks.own()
        own = batch[ranks.own() :: ranks.count()]
        hidden = self._stems.photos([pairs[0].photo.item for pairs in own])
        words = self._stems.texts([pair.text for pairs in own for pair in pairs])
        with mixed_precision(device):
            photos, texts = unit(tails.whole_images(hidden)), unit(tails.whole_texts(*words))
        photos = ranks.gathered(photos, torch.tensor(mine, device=device))
        texts = ranks.gathered(texts, torch.tensor(mine.repeat(list(map(len, batch))), device=device))
        same = _matches([pair for pairs in batch for pair in pairs], batch)
        return identity_contrast(texts @ photos.T / self._recipe.temperature, torch.tensor(same, device=device))

    def _predictions(self, pairs: Sequence[Pair], random: np.random.Generator) -> dict[str, Tensor]:
        model, stems, items = self.model, self._stems, [pair.photo.item for pair in pairs]
        hidden, texts = stems.photos(items), stems.texts([pair.text for pair in pairs])
        with mixed_precision(stems.device):
            patches, words = model.patches(hidden), model.words(texts)
        wanted_patches, wanted_words = (each.detach() if self._recipe.detach else each for each in (patches, words))
        terms = {}
        if "text" in model.predictors:
            hide = torch.tensor(mask_tokens(texts.real.cpu().numpy(), random), device=stems.device)
            masked_texts = stems.of_tokens(*stems.tokens([pair.text for pair in pairs]), hide)
            with mixed_precision(stems.device):
                predicted = model.predictors["text"](model.words(masked_texts, hide), patches)
            terms["text"] = ranks.mean(l1_errors(predicted, wanted_words)[texts.real])
        if "image" in model.predictors:
            masked_photos = stems.of_pixels(mask_patches(stems.pixels(items), stems.patch, random)[0])
            with mixed_precision(stems.device):
                predicted = model.predictors["image"](model.patches(masked_photos), words, texts.real)
            terms["image"] = ranks.mean(l1_errors(predicted, wanted_patches))
        return terms


def _groups(pairs: Sequence[Pair]) -> np.ndarray:
    return np.array([pair.group for pair in pairs])


def _matches(texts: Sequence[Pair], photos: Sequence[Sequence[Pair]]) -> np.ndarray:
    """(texts, photos): the photo is of the text's group, or has the very same text."""
    groups = [{pair.group for pair in own} for own in photos]
    own_texts = [{pair.text for pair in own} for own in photos]
    return np.array(
        [[text.group in g or text.text in t for g, t in zip(groups, own_texts, strict=True)] for text in texts]
    )
