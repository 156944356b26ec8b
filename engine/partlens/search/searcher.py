"""Search by text, by other shapes and their parts, and by picture."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from partlens.errors import InputError, ModelError
from partlens.models.clip import load_clip
from partlens.models.words import is_cut, words_of
from partlens.progress import Progress, silent, track_batches
from partlens.project import Caption, Item, Project
from partlens.project.runs import active_run
from partlens.search.batches import array
from partlens.search.embedding import PartEmbedder, embedder_for
from partlens.search.index import Index, best_rows, shape_codes
from partlens.search.results import CaptionHit, Hit, Likeness, Query, Results, Standing, Words
from partlens.shapes.built import current_captions
from partlens.shapes.views import MODEL_VIEW_SIZE

LONGEST_QUERY = 10_000
_PART_WEIGHT = 0.5  # of a borrowed part, where a whole text weighs 1
_PLAINLY_ABOUT = 0.5


class Searcher:
    """Keeps the active run's model and index in memory, and follows the project as it changes."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._captions: list[Caption]
        self._caption_vectors: np.ndarray
        self._captions_revision: int | None
        self._load_run()

    def prepare(self, progress: Progress = silent) -> None:
        """Do now whatever the next query would have to wait for."""
        self.update(progress)
        load_clip(self.embedder.features.clip, progress)

    def update(self, progress: Progress = silent) -> None:
        if active_run(self.project) != self._run:
            self._load_run()
        self.index.update(progress)

    def search(self, query: str | Query, count: int = 10, progress: Progress = silent) -> Results:
        """The shapes that a query borrows from are left out of its hits."""
        query = Query(query) if isinstance(query, str) else query
        shares, words = self.rank(query, count, progress)
        hits = [Hit(self.project.item(item).name, sum(each.values()), each) for item, each in shares.items()]
        return Results(hits, self._run.name if self._run else None, self._notes(query), words)

    def rank(self, query: Query, count: int, progress: Progress = silent) -> tuple[dict[int, dict[str, float]], Words]:
        """The best items' ids, best first, each with its score by block."""
        if count < 1:
            raise InputError("Ask for at least one result.")
        vector, words = self._query_vector(query, progress)
        sources = [self.project.item(likeness.item).id for likeness in query.like]
        ids = best_rows(self.index.scores(vector, without=sources), count)
        return dict(zip(ids, self.index.by_block(self.index.vectors[ids], vector), strict=True)), words

    def standing(
        self, item: Item, text: str, vector: np.ndarray | None = None, progress: Progress = silent
    ) -> Standing:
        """Where an item ranks for a text, with its own vector or with another. A tie counts against it."""
        query = self._query_vector(Query(text), progress)[0]
        vector = self._vector(item, progress) if vector is None else vector
        others, [shares] = self.index.scores(query, without=[item.id]), self.index.by_block(vector[None], query)
        hit = Hit(item.name, sum(shares.values()), shares)
        return Standing(1 + int((others >= hit.score).sum()), 1 + int(np.isfinite(others).sum()), hit)

    def captions_for(self, item: Item, count: int = 10, progress: Progress = silent) -> list[CaptionHit]:
        """Shape to text: the project's captions that fit the item best, whichever item they were written for."""
        self.update(progress)
        if self._captions_revision != (revision := self.project.revision):
            self._read_captions(progress)
            self._captions_revision = revision
        scores = self._caption_vectors @ self._vector(item, progress)
        best = [(self._captions[row], float(scores[row])) for row in best_rows(scores, count)]
        return [CaptionHit(caption.text, self.project.item(caption.item).name, score) for caption, score in best]

    def _query_vector(self, query: Query, progress: Progress) -> tuple[np.ndarray, Words]:
        if not query:
            raise InputError("Type a few words to search for, such as 'a chair with a slatted back'.")
        if len(query.text) > LONGEST_QUERY:
            raise InputError(f"A query can have at most {LONGEST_QUERY:,} characters.")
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

    def _vector(self, item: Item, progress: Progress) -> np.ndarray:
        return shape_codes(self.project, self.embedder, [item], progress).vectors[0]

    def _notes(self, query: Query) -> list[str]:
        notes = []
        if not self._run:
            notes.append("No model is trained yet, so zero-shot CLIP ranked the views. Train one for finer results.")
        elif query.image:
            notes.append("The model learned from rendered views, so one object on a plain background works best.")
        if is_cut(query.text):
            notes.append("The query is longer than the 77 tokens that CLIP reads, so its end was left out.")
        if any(letter.isalpha() and not letter.isascii() for letter in query.text):
            notes.append("The model understands English best.")
        return notes

    def _read_captions(self, progress: Progress) -> None:
        features, known = (
            self.embedder.features,
            dict(zip((c.text for c in self._captions), self._caption_vectors, strict=True)),
        )
        captions = {caption.text: caption for caption in current_captions(self.project)}
        new = sorted(captions.keys() - known.keys(), key=len)
        features.prepare_texts(new, progress)
        for batch in track_batches(new, 256, "Indexing captions", progress):
            known |= zip(batch, self.embedder.texts(list(map(features.text, batch))), strict=True)
        self._captions = list(captions.values())
        self._caption_vectors = np.array([known[text] for text in captions]).reshape(-1, self.index.vectors.shape[1])

    def _load_run(self) -> None:
        run = active_run(self.project)
        self.embedder = embedder_for(self.project, run)
        self.index = Index(self.project, self.embedder)
        self._run = run
        self._captions = []
        self._caption_vectors = self.index.vectors[:0]
        self._captions_revision = None


def _picture(path: Path) -> np.ndarray:
    """(1, size, size, 3) uint8: upright, whole and on white, as the views are."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a readable picture: {error}") from error
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return np.asarray(ImageOps.pad(image, (MODEL_VIEW_SIZE,) * 2, color="white"))[None]
