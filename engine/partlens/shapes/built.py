"""What `build` has stored, and whether it is still current. These readers never return anything stale."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image
from pydantic import BaseModel, TypeAdapter

from partlens.errors import InputError
from partlens.files import digest_of
from partlens.geometry.render import Camera
from partlens.project import Caption, Item, Part, Project
from partlens.shapes import palettes
from partlens.shapes.describe import DESCRIBER_VERSION, Description
from partlens.shapes.views import MODEL_CAMERAS, MODEL_VIEW_SIZE, RENDERER_VERSION

VIEWS = "views"  # the cache's kind. Each item has one entry: the key of its inputs, then its views stacked in a PNG.
MOST_CAMERAS = 64
SIZES = range(32, 2049)


@dataclass(frozen=True)
class BuildOptions:
    palette: palettes.Palette = "fixed"
    cameras: tuple[Camera, ...] = MODEL_CAMERAS
    size: int = MODEL_VIEW_SIZE
    captioner: str | None = None  # a vision-language model's name on the hub, or its folder

    def __post_init__(self) -> None:
        if self.palette not in palettes.PALETTES:
            raise InputError(f"'{self.palette}' is not a palette. Use one of: {', '.join(palettes.PALETTES)}.")
        if not 1 <= len(self.cameras) <= MOST_CAMERAS:
            raise InputError(f"A shape can have 1 to {MOST_CAMERAS} views, not {len(self.cameras)}.")
        if not np.isfinite([(camera.azimuth, camera.elevation) for camera in self.cameras]).all():
            raise InputError("A camera's azimuth and elevation must be numbers of degrees.")
        if self.size not in SIZES:
            raise InputError(f"A view can be {SIZES[0]} to {SIZES[-1]} pixels wide, not {self.size}.")


_OPTIONS = TypeAdapter(BuildOptions)


def saved_options(project: Project) -> BuildOptions:
    """Those of the project's last build."""
    return _OPTIONS.validate_python(project.database.setting("build") or {})


def save_options(project: Project, options: BuildOptions) -> None:
    if options != saved_options(project):
        project.database.set_setting("build", _OPTIONS.dump_python(options, mode="json"))


class Stored(BaseModel):
    """The record in a row of the project's descriptions."""

    facts_key: str
    description: Description
    declined: list[str]  # sentences that a person deleted or rewrote


@dataclass(frozen=True)
class Inputs:
    """What an item's views and description are made from, and a key for each."""

    item: Item
    parts: Sequence[Part]
    point_parts: np.ndarray
    options: BuildOptions

    @classmethod
    def of(cls, project: Project, item: Item, options: BuildOptions) -> "Inputs":
        item = project.item(item.id)  # the caller's snapshot may be from before a turn
        parts = project.parts(item.category)
        return cls(item, parts, project.point_parts(item, parts, suggested=True), options)

    @cached_property
    def part_colours(self) -> np.ndarray | None:
        """(P, 3) uint8, or None where the views show real colours."""
        if self.options.palette == "real":
            return None
        seeded = self.options.palette == "seeded"
        return palettes.seeded_colours(self.item, self.parts) if seeded else palettes.fixed_colours(self.parts)

    @property
    def seeded_names(self) -> dict[str, str]:
        if self.options.palette != "seeded":
            return {}
        return dict(zip((part.id for part in self.parts), palettes.seeded_names(self.item, self.parts), strict=True))

    @property
    def views_key(self) -> str:
        colouring = None if self.part_colours is None else (self._labels, self.part_colours.tolist())
        return _key(RENDERER_VERSION, self.item.appearance, self._cameras, self.options.size, colouring)

    @property
    def facts_key(self) -> str:
        """While this stays the same a description stays true, whichever describer wrote it."""
        words = [(part.id, part.name, part.fallback, part.aliases) for part in self.parts]
        return _key(self.item.appearance, self.item.category, self._labels, words, self.seeded_names)

    @property
    def description_key(self) -> str:
        seen = self.options.captioner and (self.options.captioner, RENDERER_VERSION, self._cameras)
        return _key(DESCRIBER_VERSION, self.facts_key, seen)

    @property
    def _cameras(self) -> list[tuple[float, float]]:
        return [(float(camera.azimuth), float(camera.elevation)) for camera in self.options.cameras]

    @cached_property
    def _labels(self) -> str:
        return hashlib.sha256(self.point_parts.data).hexdigest()


def stored_views(project: Project, item: Item) -> np.ndarray | None:
    """(views, size, size, 3) uint8 from the cameras of `saved_options`, or None if the item needs a build."""
    options = saved_options(project)
    png = current_png(project, Inputs.of(project, item, options))
    return np.asarray(Image.open(io.BytesIO(png))).reshape(-1, options.size, options.size, 3) if png else None


def current_png(project: Project, inputs: Inputs) -> bytes | None:
    entry, key = project.cache.get(VIEWS, str(inputs.item.id)) or b"", inputs.views_key.encode()
    return entry[len(key) :] if entry.startswith(key) else None


def views_entry(inputs: Inputs, views: np.ndarray) -> bytes:
    png = io.BytesIO()
    Image.fromarray(np.concatenate(views)).save(png, "PNG", compress_level=1)
    return inputs.views_key.encode() + png.getvalue()


def stored_description(project: Project, item: Item) -> Description | None:
    """The item's records and sentences, or None if it needs a build."""
    row = project.stored_description(item)
    if row is None:
        return None
    stored = Stored.model_validate_json(row.record)
    current = stored.facts_key == Inputs.of(project, item, saved_options(project)).facts_key
    return stored.description if current else None


def current_captions(project: Project, item: Item | None = None, described: bool = True) -> list[Caption]:
    """`Project.captions`, without the generated ones that no longer match their item's labels.

    Unless `described`, all of the describer's are left out, and what remains owes nothing to any label.
    """
    if item is None:
        return [caption for each in project.items() for caption in current_captions(project, each, described)]
    captions, row = project.captions(item), project.stored_description(item)
    if row is None:
        return captions
    description = stored_description(project, item) if described else None
    sentences = description.sentences if description else []
    return [caption for caption in captions if caption.model != row.model or caption.text in sentences]


def _key(*inputs: object) -> str:
    return digest_of(repr(inputs).encode())
