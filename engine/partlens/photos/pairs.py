"""Photos with their texts, as training and scoring take them. Importing this does not import torch."""

from collections.abc import Sequence
from typing import NamedTuple

from partlens.photos.splits import groups_of
from partlens.project import Project
from partlens.project.photos import Photo


class Pair(NamedTuple):
    photo: Photo
    text: str
    group: int  # a text is right for every photo of its group


def pairs_in(project: Project, photos: Sequence[Photo]) -> list[Pair]:
    """The photos' own captions, grouped by identity and file."""
    groups = zip(photos, groups_of(photos).tolist(), strict=True)
    owners = {photo.item.id: (photo, group) for photo, group in groups if not photo.missing}
    captions = (caption for caption in project.captions() if caption.item in owners)
    return [Pair(owners[each.item][0], each.text, owners[each.item][1]) for each in captions]
