"""Search by text, and the model's slots on a shape."""

import numpy as np

from partlens.errors import InputError, ModelError
from partlens.models.clip import load_clip
from partlens.progress import Progress, silent
from partlens.project import Item, Project
from partlens.project.runs import active_run
from partlens.search.embedding import PartEmbedder, embedder_for
from partlens.search.index import Index, shape_codes
from partlens.search.results import Hit, Results, SlotOverlay

LONGEST_QUERY = 10_000


class Searcher:
    """Keeps the active run's model and index in memory, and follows the project as it changes."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._load_run()

    def prepare(self, progress: Progress = silent) -> None:
        """Do now whatever the next query would have to wait for."""
        self._follow_active_run()
        load_clip(self._embedder.features.clip, progress)
        self._index.update(progress)

    def search(self, text: str, count: int = 10, progress: Progress = silent) -> Results:
        if not text.strip():
            raise InputError("Type a few words to search for, such as 'a chair with a slatted back'.")
        if len(text) > LONGEST_QUERY:
            raise InputError(f"A query can have at most {LONGEST_QUERY:,} characters.")
        if count < 1:
            raise InputError("Ask for at least one result.")
        self.prepare(progress)
        clip = load_clip(self._embedder.features.clip)
        ids, contributions = self._index.best(self._embedder.texts(clip.encode_texts([text]))[0], count)
        hits = [
            Hit(self.project.item(item).name, sum(row), dict(zip(self._embedder.blocks, row, strict=True)))
            for item, row in zip(ids, contributions.tolist(), strict=True)
        ]
        notes = []
        if not self._run:
            notes.append("No model is trained yet, so zero-shot CLIP ranked the views. Train one for finer results.")
        if clip.cuts(text):
            notes.append("The query is longer than the 77 tokens that CLIP reads, so its end was left out.")
        if any(letter.isalpha() and not letter.isascii() for letter in text):
            notes.append("The model understands English best.")
        return Results(hits, self._run.name if self._run else None, notes)

    def overlay(self, item: Item, progress: Progress = silent) -> SlotOverlay:
        self._follow_active_run()
        if not self._run or not isinstance(self._embedder, PartEmbedder):
            raise ModelError("Train a model to see its slots and prototypes.")
        prior = shape_codes(self.project, self._embedder, [item], progress).priors[0]
        reading = self._embedder.read_cloud(item, prior)
        slots = reading.spread(reading.attention.argmax(axis=0).astype(np.int8))
        prototypes = reading.spread((reading.attention.T @ reading.assignment).argmax(axis=1).astype(np.int16))
        return SlotOverlay(self._run.name, slots, prototypes, self._run.parts, reading.activation, reading.assignment)

    def _follow_active_run(self) -> None:
        if active_run(self.project) != self._run:
            self._load_run()

    def _load_run(self) -> None:
        run = active_run(self.project)
        self._embedder = embedder_for(self.project, run)
        self._index = Index(self.project, self._embedder)
        self._run = run
