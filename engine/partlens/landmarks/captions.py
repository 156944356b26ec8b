"""Caption search on landmarks: the English captions, more pairs from 3D, and its scores."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
import py3langid
from scipy import sparse

from partlens.landmarks.overlap import nearest
from partlens.photos.embedding import PhotoEmbedder
from partlens.photos.pairs import Pair, pairs_in
from partlens.progress import Progress
from partlens.project import Project
from partlens.project.photos import Photo
from partlens.search.metrics import ranking_scores

DEPTHS = (1, 5, 10)
_BENEFIT_OF_THE_DOUBT = 12  # in log likelihood. A few words, with a foreign name among them, are hard to place


@lru_cache(maxsize=1 << 16)
def is_english(text: str) -> bool:
    likelihoods = dict(py3langid.rank(text.lower()))
    return likelihoods["en"] >= max(likelihoods.values()) - _BENEFIT_OF_THE_DOUBT


def english_pairs(project: Project, photos: Sequence[Photo]) -> list[Pair]:
    return [pair for pair in pairs_in(project, photos) if is_english(pair.text)]


def borrowed_pairs(pairs: Sequence[Pair], photos: Sequence[Photo], ious: sparse.csr_array, least: float) -> list[Pair]:
    """Each of the photos with the captions of those whose 3D points overlap its own the most."""
    texts, groups = defaultdict(list), {pair.photo.item.id: pair.group for pair in pairs}
    for pair in pairs:
        texts[pair.photo.item.id].append(pair.text)
    captioned, unused = np.isin(np.arange(ious.shape[0]), list(groups)), max(groups.values(), default=0) + 1
    borrowed = []
    for photo in photos:
        item = photo.item.id
        lenders = [other for other, iou in nearest(ious, item, captioned).items() if iou >= np.float32(least)]
        lent = dict.fromkeys(text for lender in lenders for text in texts[lender] if text not in texts.get(item, ()))
        borrowed += [Pair(photo, text, groups.get(item, unused + item)) for text in lent]
    return borrowed


def caption_scores(
    embedder: PhotoEmbedder, photos: Sequence[Photo], labels: Mapping[int, int], progress: Progress
) -> dict[str, float | None]:
    """Each English caption searches the photos. Recall@k asks for its own photo, and S@k for one of its concept."""
    pairs = english_pairs(embedder.project, photos)
    scores: dict[str, float | None] = {f"{name}@{depth}": None for name in ("recall", "s") for depth in DEPTHS}
    if pairs:
        texts, gallery = embedder.texts([pair.text for pair in pairs], progress), embedder.photos(photos, progress)
        files = {photo.item.id: photo.item.geometry for photo in photos}
        for name, groups in (("recall", files), ("s", {item: str(label) for item, label in labels.items()})):
            wanted = np.array([groups.get(pair.photo.item.id, "") for pair in pairs])
            offered = np.array([groups.get(photo.item.id, "") for photo in photos])
            if (asked := wanted != "").any() and len(set(offered)) > 1:
                ranking = ranking_scores(texts[asked], wanted[asked], gallery, offered)
                depths = [depth for depth in DEPTHS if depth < len(photos)]  # beyond that, any ranking would do
                scores |= {f"{name}@{depth}": float(ranking[f"rank{depth}"].mean()) for depth in depths}
    return scores | {"queries": len(pairs)}
