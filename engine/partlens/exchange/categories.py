"""Which category a shape is, and which of its parts a name means."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from partlens.exchange.numbering import remember_numbers
from partlens.formats.shapenetpart import CATEGORIES, SYNSETS
from partlens.project import Part, Project
from partlens.project.taxonomy import BUILT_IN, built_in_parts, find_part, new_part, successor
from partlens.project.taxonomy_edits import import_taxonomy

UNKNOWN = "object"
_FOLDERS_ABOVE = 3
_PLACES, _LIMBS = {"back", "top", "base", "seat"}, {"leg", "arm"}


def _words(name: str) -> list[str]:
    """
    >>> _words("leg_BackLeft02.obj")
    ['leg', 'back', 'left', 'obj']
    """
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _kind(word: str) -> str | None:
    return "chair" if word.endswith(("chair", "stool")) else "table" if word == "desk" else None


@lru_cache(maxsize=1024)
def _named_category(name: str, known: frozenset[str]) -> str | None:
    """The last word counts, as in `table_lamp`, but not after `with`."""
    words = _words(name)
    words = words[: words.index("with")] if "with" in words else words
    for word in [" ".join(words), *reversed(words)]:
        for form in (word, word.removesuffix("s"), _kind(word.removesuffix("s"))):
            if form in known:
                return form
    return SYNSETS.get(name)


def categories_from_paths(paths: Collection[Path], known: Collection[str]) -> dict[Path, str]:
    """What each file's nearest folders call it, or else its own name, or else most names in its folder."""
    ours = frozenset({*known, *_shipped(), "lamp"} - {UNKNOWN})
    folders = defaultdict(list)
    for path in paths:
        folders[path.parent].append(path)
    categories: dict[Path, str] = {}
    for folder, files in folders.items():
        # A word such as `laptop` or `car` counts only as the whole name of the nearest folder.
        hints = [
            _plain_category(folder.name),
            *(_named_category(name, ours) for name in folder.parts[::-1][:_FOLDERS_ABOVE]),
        ]
        if common := next(filter(None, hints), None):
            categories |= dict.fromkeys(files, common)
            continue
        own = {path: name for path in files if (name := _named_category(path.stem, ours))}
        for name, count in Counter(own.values()).items():
            if count > len(files) / 2:
                categories |= dict.fromkeys(files, name)
        categories |= own
    return categories


def _plain_category(folder: str) -> str | None:
    return next((name for name in (folder.lower(), folder.lower().removesuffix("s")) if name in CATEGORIES), None)


@lru_cache(maxsize=1)
def _shipped() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def category_with_parts(names: Sequence[str]) -> str | None:
    """The one shipped category that has all of these parts."""
    fitting = [each for each in _shipped() if all(find_part(built_in_parts(each), name) for name in names if name)]
    return fitting[0] if len(fitting) == 1 else None


def part_named_by(group: str, parts: Sequence[Part]) -> Part | None:
    """The part that a group's name plainly names. In `BackLeftLeg`, `back` only says which leg."""
    words = _words(group)
    forms = {*words, *(re.sub("(s|bar|post|rest)$", "", word) for word in words), " ".join(words)}
    named = {part.name: part for form in forms if (part := find_part(parts, form))}
    if _LIMBS & set(named):
        named = {name: part for name, part in named.items() if name not in _PLACES}
    return next(iter(named.values())) if len(named) == 1 else None


class PartBook:
    """A project's parts during an import, which adds those that the files name and the project lacks."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._parts: dict[str, list[Part]] = {}
        self._numbers: dict[str, int] = {}
        self._ids: dict[tuple[str, str], str] = {}

    def parts(self, category: str) -> list[Part]:
        return [part for part in self._all(category) if not part.retired]

    def part_id(self, category: str, name: str) -> str:
        if (category, name) not in self._ids:
            parts = self._all(category)
            by_id = {part.id: part for part in parts}
            # A part that was renamed still has the id that its first name gave it.
            part = find_part(self.parts(category), name) or find_part(parts, name)
            part = part or by_id.get(new_part(category, name, []).id)
            if part is None:
                parts.append(part := new_part(category, name, parts))
                by_id[part.id] = part
            self._ids[category, name] = successor(by_id, part.id)
        return self._ids[category, name]

    def note_numbers(self, category: str, names: Mapping[int, str]) -> None:
        """Take up the parts of a file's label numbers, in their order, and keep those numbers for exports."""
        self._all(category)
        for number, name in sorted(names.items()):
            self._numbers.setdefault(self.part_id(category, name), number)

    def save(self) -> None:
        remember_numbers(self._project, self._numbers)
        self._project.add_parts(part for parts in self._parts.values() for part in parts)

    def _all(self, category: str) -> list[Part]:
        if category not in self._parts:
            self._parts[category] = self._project.parts(category, retired=True) or built_in_parts(category)
        return self._parts[category]


def adopt_taxonomy(project: Project, parts: Sequence[Part], source: Path) -> None:
    """Give a new category these parts. For a known one, add and update parts as one undo step."""
    if not project.parts(parts[0].category, retired=True):
        project.add_parts(parts)
        return
    with project.edit(f"Use the taxonomy {source.name}") as edit:
        import_taxonomy(edit, source)
