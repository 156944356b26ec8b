"""What searching shapes and searching photos have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from partlens.errors import InputError
from partlens.models.words import is_cut
from partlens.progress import Progress, silent
from partlens.project import Caption, Item, Project
from partlens.project.runs import Run, active_run
from partlens.search.index import Index, best_rows
from partlens.search.results import CaptionHit, Query

LONGEST_QUERY = 10_000


class BaseSearcher(ABC):
    """Keeps the active run's model and index in memory, and follows the project as it changes."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._captions: list[Caption]
        self._caption_vectors: np.ndarray
        self._captions_revision: int | None
        self._load_run()

    def update(self, progress: Progress = silent) -> None:
        if self._is_outdated():
            self._load_run()
        self.index.update(progress)

    def captions_for(self, item: Item, count: int = 10, progress: Progress = silent) -> list[CaptionHit]:
        """The project's captions that fit the item best, whichever item they were written for."""
        self.update(progress)
        vector = self._vector(item, progress)
        if self._captions_revision != (revision := self.project.revision):
            self._read_captions(progress)
            self._captions_revision = revision
        scores = self._caption_vectors @ vector
        best = [(self._captions[row], float(scores[row])) for row in best_rows(scores, count)]
        return [CaptionHit(caption.text, self.project.item(caption.item).name, score) for caption, score in best]

    @abstractmethod
    def _load(self, run: Run | None) -> Index:
        """Load the run's model, and return an empty index for it."""

    @abstractmethod
    def _searchable_captions(self) -> list[Caption]: ...

    @abstractmethod
    def _text_vectors(self, texts: Sequence[str], progress: Progress) -> Iterable[np.ndarray]: ...

    def _is_outdated(self) -> bool:
        return active_run(self.project) != self._run

    def _best(self, query: Query, vector: np.ndarray, count: int) -> list[int]:
        """The ids of the best items, without those that the query borrows from."""
        if count < 1:
            raise InputError("Ask for at least one result.")
        sources = [self.project.item(likeness.item).id for likeness in query.like]
        return best_rows(self.index.scores(vector, without=sources), count)

    def _vector(self, item: Item, progress: Progress) -> np.ndarray:
        return self.index.vectors_of([item], progress)[0]

    def _read_captions(self, progress: Progress) -> None:
        known = dict(zip((caption.text for caption in self._captions), self._caption_vectors, strict=True))
        captions = {caption.text: caption for caption in self._searchable_captions()}
        new = sorted(captions.keys() - known.keys(), key=len)
        known |= zip(new, self._text_vectors(new, progress), strict=True)
        self._captions = list(captions.values())
        self._caption_vectors = np.array([known[text] for text in captions]).reshape(-1, self.index.vectors.shape[1])

    def _load_run(self) -> None:
        run = active_run(self.project)
        self.index = self._load(run)
        self._run = run
        self._captions = []
        self._caption_vectors = self.index.vectors[:0]
        self._captions_revision = None


def check_query(query: Query, example: str) -> None:
    if not query:
        raise InputError(f"Type a few words to search for, such as '{example}'.")
    if len(query.text) > LONGEST_QUERY:
        raise InputError(f"A query can have at most {LONGEST_QUERY:,} characters.")


def notes_on(text: str) -> list[str]:
    notes = []
    if is_cut(text):
        notes.append("The query is longer than the 77 tokens that CLIP reads, so its end was left out.")
    if any(letter.isalpha() and not letter.isascii() for letter in text):
        notes.append("The model understands English best.")
    return notes
