"""Confirming photos' concepts from a table."""

from pathlib import Path

from partlens.errors import InputError
from partlens.exchange.labels import read_photo_labels
from partlens.formats.text import plain
from partlens.landmarks.concepts import concepts_in, terms_of
from partlens.landmarks.words import Vocabulary
from partlens.project import Project
from partlens.project.photos import WHOLE

_NO_CONCEPT = ("none", "noconcept", "background")


def confirm_concepts(project: Project, path: Path) -> tuple[int, list[str]]:
    """Apply a table of `item` and `concept` as one undo step. Returns how many it set, and the unknown names."""
    concepts = concepts_in(project)
    vocabulary = Vocabulary({concept.id: terms_of(concept) for concept in concepts})

    def meaning(cell: str) -> str | None:
        found = next((each.concept for each in vocabulary.find(cell) if each.end - each.start == len(cell)), None)
        if found is None and plain(cell) not in _NO_CONCEPT:
            known = ", ".join([*(concept.name for concept in concepts), "none"])
            raise InputError(
                f"'{cell}' is not a concept. Use one of {known}, or add it with 'partlens concepts --keep'."
            )
        return found

    labels, unknown = read_photo_labels(project, path, ("concept", "label", "part", "class"), meaning)
    with project.edit(f"Confirm {len(labels):,} concepts from {path.name}") as edit:
        for item, concept in labels.items():
            edit.label(item, [WHOLE], concept)
    return len(labels), unknown
