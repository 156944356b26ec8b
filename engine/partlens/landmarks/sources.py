"""What scores the pixels, a run or CLIP, and which of today's concepts each of its scores stands for."""

from dataclasses import dataclass

import numpy as np

from partlens.errors import ModelError
from partlens.files import digest_of
from partlens.landmarks.concepts import concepts_in, terms_of
from partlens.landmarks.words import folded
from partlens.models.settings import ModelSettings
from partlens.project import Project
from partlens.project.runs import MODEL_FILE, Run, active_run, run_folder, weights_identity
from partlens.project.taxonomy import successor

FIRST_CLIP = ModelSettings().clip
# CLIP can only choose between names, so the background needs some. A concept that covers one takes its place.
_BACKGROUND = {"sky": (), "ground": (), "tree": (), "person": (), "car": (), "wall": ("facade", "nave", "building")}


@dataclass(frozen=True)
class Source:
    identity: str  # of its scores, which a rename, a merge or a drop leaves as they are if they are a run's
    run: Run | None
    names: tuple[str, ...]  # what CLIP compares each pixel with
    concepts: tuple[str, ...]  # the ids of those in use
    owners: tuple[int, ...]  # for each score, a place in `concepts`, or -1 for the background

    @property
    def title(self) -> str:
        return f"run {self.run.name}" if self.run else "CLIP"

    @property
    def key(self) -> str:
        """Changes whenever the answers would."""
        return digest(self.identity, self.concepts, self.owners)

    @property
    def unlearned(self) -> tuple[str, ...]:
        """The concepts that the run was not trained on, and so never finds."""
        return tuple(concept for place, concept in enumerate(self.concepts) if place not in self.owners)

    def merged(self, chances: np.ndarray) -> np.ndarray:
        """(..., scores) → (..., 1 + concepts) float32, with the background first."""
        return chances.astype(np.float32) @ np.eye(len(self.concepts) + 1, dtype=np.float32)[np.add(self.owners, 1)]


def digest(*inputs: object) -> str:
    return digest_of(repr(inputs).encode())


def source_of(project: Project, run: Run | None = None) -> Source:
    """The given run, the active one, or else CLIP."""
    run = run or active_run(project)
    return _run_source(project, run) if run else clip_source(project)


def clip_source(project: Project) -> Source:
    concepts = concepts_in(project)
    terms = [(term, place) for place, concept in enumerate(concepts) for term in terms_of(concept)]
    taken = {folded(term) for term, _ in terms}
    terms += [(name, -1) for name, covers in _BACKGROUND.items() if not taken & {name, *covers}]
    names, owners = zip(*terms, strict=True)
    return Source(digest(FIRST_CLIP, names), None, names, tuple(concept.id for concept in concepts), owners)


def _run_source(project: Project, run: Run) -> Source:
    """A merged concept's score goes to its successor, and a dropped one's to the background."""
    path = run_folder(project, run.name) / MODEL_FILE
    if not path.is_file():
        raise ModelError(f"Run {run.name} has no weights in {path.parent}. Resume it, or train again.")
    parts = {part.id: part for part in project.parts(retired=True)}
    places = {concept.id: place for place, concept in enumerate(concepts_in(project))}
    owners = [places.get(successor(parts, part), -1) if part in parts else -1 for part in run.parts]
    return Source(weights_identity(path), run, (), tuple(places), (-1, *owners))
