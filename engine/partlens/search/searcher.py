"""Search by text, by other shapes and their parts, and by picture."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from partlens.errors import InputError, ModelError
from partlens.models.clip import load_clip
from partlens.models.words import words_of
from partlens.progress import Progress, silent, track_batches
from partlens.project import Caption, Item
from partlens.project.runs import Run
from partlens.search.base_searcher import BaseSearcher, check_query, notes_on
from partlens.search.batches import array
from partlens.search.embedding import PartEmbedder, embedder_for
from partlens.search.index import Index, shape_codes
from partlens.search.results import Hit, Likeness, Query, Results, Standing, Words
from partlens.shapes.built import current_captions
from partlens.shapes.views import MODEL_VIEW_SIZE

_PART_WEIGHT = 0.5  # of a borrowed part, where a whole text weighs 1
_PLAINLY_ABOUT = 0.5


class Searcher(BaseSearcher):
    def prepare(self, progress: Progress = silent) -> None:
        self.update(progress)
        load_clip(self.embedder.features.clip, progress)

    def search(self, query: str | Query, count: int = 10, progress: Progress = silent) -> Results:
        """The shapes that a query borrows from are left out of its hits."""
        query = Query(query) if isinstance(query, str) else query
        shares, words = self.rank(query, count, progress)
        hits = [Hit(self.project.item(item).name, sum(each.values()), each) for item, each in shares.items()]
        return Results(hits, self._run.name if self._run else None, self._notes(query), words)

    def rank(self, query: Query, count: int, progress: Progress = silent) -> tuple[dict[int, dict[str, float]], Words]:
        """The best items' ids, best first, each with its score by block."""
        vector, words = self._query_vector(query, progress)
        ids = self._best(query, vector, count)
        return dict(zip(ids, self._by_block(self.index.vectors[ids], vector), strict=True)), words

    def standing(
        self, item: Item, text: str, vector: np.ndarray | None = None, progress: Progress = silent
    ) -> Standing:
        """Where an item ranks for a text, with its own vector or with another. A tie counts against it."""
        query = self._query_vector(Query(text), progress)[0]
        vector = self._vector(item, progress) if vector is None else vector
        others, [shares] = self.index.scores(query, without=[item.id]), self._by_block(vector[None], query)
        hit = Hit(item.name, sum(shares.values()), shares)
        return Standing(1 + int((others >= hit.score).sum()), 1 + int(np.isfinite(others).sum()), hit)

    def _by_block(self, vectors: np.ndarray, query: np.ndarray) -> list[dict[str, float]]:
        """Each vector's score, split into the whole shape's share and each part's."""
        starts = np.cumsum([0, *self.embedder.blocks.values()])[:-1]
        shares = np.add.reduceat(vectors * query, starts, axis=1).tolist()
        return [dict(zip(self.embedder.blocks, row, strict=True)) for row in shares]

    def _query_vector(self, query: Query, progress: Progress) -> tuple[np.ndarray, Words]:
        check_query(query, "a chair with a slatted back")
        self.update(progress)
        vector = np.zeros(self.index.vectors.shape[1], np.float32)
        words: Words = []
        if query.text.strip():
            vector, words = self._read_text(query.text, progress)
        if query.image:
            vector += self.embedder.image(self.embedder.features.encode_images(_picture(query.image), progress)[0])
        return vector + sum(self._borrowed(likeness, progress) for likeness in query.like), words

    def _read_text(self, text: str, progress: Progress) -> tuple[np.ndarray, Words]:
        embedder = self.embedder
        tokens = embedder.features.encode_texts([text], progress)
        if not isinstance(embedder, PartEmbedder) or not embedder.parts:
            return embedder.texts(tokens)[0], []
        reading = embedder.read_texts(tokens)
        chances, words = array(reading.part_probabilities()[0, :, :-1]), []
        for word in words_of(text):
            own = chances[word.tokens].mean(axis=0)
            words.append((word.text, embedder.parts[own.argmax()] if own.sum() > _PLAINLY_ABOUT else None))
        return embedder.text_vectors(reading)[0], words

    def _borrowed(self, likeness: Likeness, progress: Progress) -> np.ndarray:
        blocks = self.embedder.blocks
        if likeness.part is None:
            weights = [1 / len(blocks)] * len(blocks)
        elif likeness.part in blocks:
            weights = [_PART_WEIGHT * (block == likeness.part) for block in blocks]
        else:
            raise ModelError(f"The model in use does not know the part '{likeness.part}'. Train one that does.")
        vector = self._vector(self.project.item(likeness.item), progress)
        return vector * np.repeat(np.array(weights, np.float32), list(blocks.values()))

    def _notes(self, query: Query) -> list[str]:
        notes = []
        if not self._run:
            notes.append("No model is trained yet, so zero-shot CLIP ranked the views. Train one for finer results.")
        elif query.image:
            notes.append("The model learned from rendered views, so one object on a plain background works best.")
        return notes + notes_on(query.text)

    def _searchable_captions(self) -> list[Caption]:
        return current_captions(self.project)

    def _text_vectors(self, texts: Sequence[str], progress: Progress) -> Iterator[np.ndarray]:
        features = self.embedder.features
        features.prepare_texts(texts, progress)
        for batch in track_batches(texts, 256, "Indexing captions", progress):
            yield from self.embedder.texts(list(map(features.text, batch)))

    def _load(self, run: Run | None) -> Index:
        self.embedder = embedder = embedder_for(self.project, run)
        return Index(
            self.project,
            sum(embedder.blocks.values()),
            lambda items: {item.id: embedder.features.key(item) for item in items},
            lambda items, progress: shape_codes(self.project, embedder, items, progress).vectors,
        )


def _picture(path: Path) -> np.ndarray:
    """(1, size, size, 3) uint8: upright, whole and on white, as the views are."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a readable picture: {error}") from error
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return np.asarray(ImageOps.pad(image, (MODEL_VIEW_SIZE,) * 2, color="white"))[None]
