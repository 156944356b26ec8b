"""Choosing a free name for each new item, and recognising the items that are already there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Protocol

import numpy as np

from partlens.cloud import Cloud
from partlens.project import Item, Project


class Entry(Protocol):
    """A shape or a photo that has been found."""

    @property
    def name(self) -> str: ...

    @property
    def path(self) -> Path: ...


def safe_name(name: str) -> str:
    """Fit for an exported file."""
    return re.sub(r"[/\\\x00-\x1f]", "_", name).strip() or "unnamed"


def _choices(entry: Entry) -> list[str]:
    """The entry's own name, then that with its folder, with its format, and with the folder above."""
    name = safe_name(entry.name)
    *_, above, folder, _ = "", "", *entry.path.parts[1:]
    suffix = entry.path.suffix[1:].lower()
    choices = [name], [folder, name], [folder, name, suffix], [above, folder, name]
    # A file name that is not valid Unicode cannot be stored.
    return ["_".join(filter(None, words)).encode(errors="replace").decode() for words in choices]


class Names:
    """Names differ by more than letter case, so that exported files do on every system."""

    def __init__(self, project: Project, entries: Sequence[Entry]) -> None:
        self._project = project
        self._before: dict[str, list[Item]] = defaultdict(list)
        self._by_source: dict[str, list[Item]] = defaultdict(list)
        for item in project.items_changed_since(0):
            self._before[item.name.casefold()].append(item)
            self._by_source[item.source].append(item)
        self._taken = set(self._before)
        own = Counter(entry.name.casefold() for entry in entries)
        self._clashing = {name for name, times in own.items() if times > 1}
        clashing = (entry for entry in entries if entry.name.casefold() in self._clashing)
        self._wanted = Counter(name.casefold() for entry in clashing for name in set(_choices(entry)))

    def candidates(self, entry: Entry) -> list[Item]:
        """The items under a name that the entry could have been given, likeliest first."""
        if not self._before:
            return []
        choices = _choices(entry)
        from_here = self._by_source.get(source_of(entry), [])
        named = [item for name in choices for item in self._before.get(name.casefold(), ())]
        # A file of one shape may have been numbered, while in a file of many only the name tells them apart.
        candidates = [item for item in named if item.source == source_of(entry)]
        return candidates + [item for item in from_here[:100] if item.name.startswith(choices[1])] + named

    def existing(self, entry: Entry, cloud: Cloud) -> Item | None:
        """The candidate that has this content."""
        candidates = [item for item in self.candidates(entry) if item.points == len(cloud)]
        geometry = cloud.geometry_hash() if candidates else None
        return next(
            (item for item in candidates if item.geometry == geometry and self._same_colours(item, cloud)), None
        )

    def claim(self, entry: Entry) -> str:
        name = next(name for name in self._free(entry) if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name

    def _free(self, entry: Entry) -> Iterator[str]:
        choices = _choices(entry)
        yield from (name for name in choices if self._wanted[name.casefold()] <= 1)
        yield from (f"{choices[1]}_{number}" for number in count(2))

    def _same_colours(self, item: Item, cloud: Cloud) -> bool:
        colours = self._project.cloud(item).colours
        if colours is None or cloud.colours is None:
            return colours is cloud.colours
        return np.array_equal(colours, cloud.colours)


def source_of(entry: Entry) -> str:
    return str(entry.path).encode(errors="replace").decode()
