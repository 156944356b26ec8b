"""Recognising what is in the files and folders that the user gave."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from partlens.formats.ply import read_ply
from partlens.formats.shape import Entry, ReadOptions
from partlens.formats.shapenetpart import find_shapenetpart


@dataclass
class Found:
    entries: list[Entry] = field(default_factory=list)
    captions: list[Path] = field(default_factory=list)
    refused: list[tuple[Path, str]] = field(default_factory=list)


def discover(sources: Sequence[Path], options: ReadOptions) -> Found:
    found = Found()
    for source in sources:
        found.captions += source.glob("*captions*.csv")
        found.entries += find_shapenetpart(source) or [
            Entry(path.stem, path, "PLY", partial(read_ply, path, options))
            for path in (sorted(source.rglob("*.ply")) if source.is_dir() else [source])
        ]
    return found
