"""Finding the item that a row of someone's table means."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PureWindowsPath
from unicodedata import normalize

from partlens.project import Item


def _loose(name: str) -> str:
    """Spreadsheets drop leading zeros, and macOS spells accents its own way."""
    return normalize("NFKC", name).casefold().strip().lstrip("0")


class ItemLookup:
    """By exact name, or else by a looser spelling or a file name, where only one item fits."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._exact = {item.name: item for item in items}
        self._loose: dict[str, set[Item]] = defaultdict(set)

    def __call__(self, name: str) -> Item | None:
        if name in self._exact or not name:
            return self._exact.get(name)
        if not self._loose:
            for item in self._exact.values():
                source = PureWindowsPath(item.source)  # takes both kinds of slash
                for spelling in (item.name, source.name, source.stem):
                    self._loose[_loose(spelling)].add(item)
        path = PureWindowsPath(name)
        for spelling in (name, f"{path.parent.name}_{path.stem}", path.name, path.stem):
            matches = self._loose.get(_loose(spelling), ())
            if len(matches) == 1:
                return next(iter(matches))
        return None
