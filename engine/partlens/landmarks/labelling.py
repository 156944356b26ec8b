"""Each photo's concepts: those that a person confirmed, or else those in its captions and its leaf category."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from partlens.landmarks.concepts import concepts_in, terms_of
from partlens.landmarks.words import Vocabulary
from partlens.project import Project
from partlens.project.photos import WHOLE, Photo, photos_in


class Mention(NamedTuple):
    concept: str
    text: str
    start: int
    end: int
    source: Literal["caption", "category"]
    after: str | None  # the connector that cancels it


class PhotoLabel(NamedTuple):
    concepts: tuple[str, ...]
    confirmed: bool
    mentions: list[Mention]

    @property
    def single(self) -> str | None:
        """Training and scoring use only the photos that have exactly one concept."""
        return self.concepts[0] if len(self.concepts) == 1 else None


def photo_labels(project: Project, photos: Sequence[Photo] | None = None) -> dict[int, PhotoLabel]:
    """By item id. The words are matched afresh, so a label follows every edit of a caption or a concept."""
    photos = photos_in(project) if photos is None else photos
    vocabulary = Vocabulary({concept.id: terms_of(concept) for concept in concepts_in(project)})
    # A label that was set aside with its concept still overrules the words.
    query = """SELECT item, iif(status IS NULL, NULL, part) FROM segments
               WHERE item IN (SELECT value FROM json_each(?)) AND id = ? AND coalesce(status, part) IS NOT NULL"""
    confirmed = dict(project.database.execute(query, (_ids(photos), WHOLE)).fetchall())
    labels = {}
    for item, mentions in mentions_in(project, photos, vocabulary).items():
        named = [confirmed[item]] if item in confirmed else [each.concept for each in mentions if not each.after]
        labels[item] = PhotoLabel(tuple(dict.fromkeys(filter(None, named))), item in confirmed, mentions)
    return labels


def mentions_in(project: Project, photos: Sequence[Photo], vocabulary: Vocabulary) -> dict[int, list[Mention]]:
    captions = captions_of(project, photos)
    known: dict[tuple[str, str], list[Mention]] = {}  # many photos share a category or a caption

    def found(text: str, source: Literal["caption", "category"]) -> list[Mention]:
        if (text, source) not in known:
            hits = vocabulary.find(text)
            known[text, source] = [
                Mention(each.concept, text, each.start, each.end, source, each.after) for each in hits
            ]
        return known[text, source]

    return {
        photo.item.id: [
            *(mention for text in captions[photo.item.id] for mention in found(text, "caption")),
            *(mention for text in photo.categories[-1:] for mention in found(text, "category")),
        ]
        for photo in photos
    }


def captions_of(project: Project, photos: Iterable[Photo]) -> dict[int, list[str]]:
    query = "SELECT item, text FROM captions WHERE item IN (SELECT value FROM json_each(?)) ORDER BY item, position"
    captions = defaultdict(list)
    for item, text in project.database.execute(query, (_ids(photos),)):
        captions[item].append(text)
    return captions


def _ids(photos: Iterable[Photo]) -> str:
    return json.dumps([photo.item.id for photo in photos])
