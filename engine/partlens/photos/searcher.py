"""Search among photos by text, by other photos and by picture."""

from collections.abc import Sequence

import numpy as np

from partlens.errors import InputError
from partlens.formats.images import read_picture
from partlens.photos.embedding import PhotoEmbedder, embedder_for
from partlens.photos.stems import suited_frame
from partlens.progress import Progress, silent
from partlens.project import Caption, Item, Project
from partlens.project.runs import Run
from partlens.search.base_searcher import BaseSearcher, check_query, notes_on
from partlens.search.index import Index
from partlens.search.results import Hit, Query, Results

_PHOTO_WEIGHT = 0.4  # beside a text's 1, since photos' scores for a photo vary more than those for a text


class PhotoSearcher(BaseSearcher):
    """`subfolder` is where in a run the model lies. Missing photos and reconstructions are never found."""

    def __init__(self, project: Project, subfolder: str = "") -> None:
        self._subfolder = subfolder
        self.embedder: PhotoEmbedder
        self._framed_at: int
        super().__init__(project)

    def prepare(self, progress: Progress = silent) -> None:
        self.current_embedder(progress)
        self.update(progress)

    def current_embedder(self, progress: Progress = silent) -> PhotoEmbedder:
        """Ready for use, without waiting for the index."""
        if self._is_outdated():
            self._load_run()
        self.embedder.load(progress)
        return self.embedder

    def search(self, query: str | Query, count: int = 10, progress: Progress = silent) -> Results:
        """The photos that a query borrows from are left out of its hits."""
        query = Query(query) if isinstance(query, str) else query
        hits = [Hit(self.project.item(item).name, score) for item, score in self.rank(query, count, progress).items()]
        run = self._run.name if self._run and self.embedder.trained else None
        notes = [] if run else ["No trained model is in use, so zero-shot CLIP ranked the photos."]
        return Results(hits, run, notes + notes_on(query.text))

    def rank(self, query: Query, count: int, progress: Progress = silent) -> dict[int, float]:
        """The best photos' ids, best first, each with its cosine."""
        check_query(query, "a woman in a red coat")
        if any(likeness.part for likeness in query.like):
            raise InputError("A photo has no parts. Name the photo alone.")
        self.update(progress)
        self.embedder.load(progress)
        pictures = [self._vector(self.project.item(likeness.item), progress) for likeness in query.like]
        if query.image:
            try:
                pictures.append(self.embedder.picture(read_picture(query.image).data))
            except InputError as error:
                raise InputError(f"{query.image}: {error}") from error
        vector = _PHOTO_WEIGHT * np.mean(pictures, axis=0) if pictures else 0
        if query.text.strip():
            vector = vector + self.embedder.queries([query.text])[0]
        vector = vector / np.linalg.norm(vector)
        ids = self._best(query, vector, count)
        return dict(zip(ids, np.einsum("ij,j->i", self.index.vectors[ids], vector).tolist(), strict=True))

    def _is_outdated(self) -> bool:
        """An import can change which frame suits zero-shot CLIP."""
        if super()._is_outdated():
            return True
        if self.embedder.trained or self._framed_at == (revision := self.project.revision):
            return False
        self._framed_at = revision
        return suited_frame(self.project) != self.embedder.settings.frame

    def _load(self, run: Run | None) -> Index:
        self._framed_at = self.project.revision
        self.embedder = embedder_for(self.project, run, self._subfolder)
        return Index(self.project, self.embedder.stems.width, self._keys_of, self.embedder.items)

    def _keys_of(self, items: Sequence[Item]) -> dict[int, str]:
        missing = {item for (item,) in self.project.database.execute("SELECT item FROM photos WHERE NOT length")}
        return {item.id: item.content for item in items if not item.points and item.id not in missing}

    def _searchable_captions(self) -> list[Caption]:
        return self.project.captions()

    def _text_vectors(self, texts: Sequence[str], progress: Progress) -> np.ndarray:
        return self.embedder.texts(texts, progress)
