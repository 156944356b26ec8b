"""From sources to shapes that are ready to store. The preview and the import share this, so they agree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from partlens.errors import InputError
from partlens.exchange.categories import UNKNOWN, categories_from_paths, category_with_parts
from partlens.exchange.options import ImportOptions, Refusal
from partlens.exchange.segments import settle_segments, split_automatically
from partlens.formats.captions import CaptionRow, read_captions
from partlens.formats.discovery import discover
from partlens.formats.read_ahead import tables_ahead
from partlens.formats.shape import Entry, ReadOptions, Shape
from partlens.progress import Progress
from partlens.project.taxonomy import built_in_parts, canonical, read_taxonomy
from partlens.shapes.orientation import guess_orientations

_VOTERS = 24


class Plan:
    """What an import will read. `known` are the categories that the project has."""

    def __init__(
        self, sources: Sequence[str | Path], options: ImportOptions, known: Collection[str], progress: Progress
    ) -> None:
        self.options = options
        self.taxonomy = read_taxonomy(Path(options.taxonomy)) if options.taxonomy else []
        self.chosen_category = canonical(options.category or "") or next(
            (part.category for part in self.taxonomy), None
        )
        found = discover([Path(each) for each in sources], ReadOptions(options.level, options.mesh_points), progress)
        self.entries = found.entries
        self.refused = [Refusal(str(path), reason) for path, reason in found.refused]
        # Captions that the user names take the place of those that merely lie in a folder.
        named = {Path(source).resolve() for source in sources}
        paths = [
            *map(Path, options.captions),
            *(p for p in found.captions if not options.captions or p.resolve() in named),
        ]
        self.caption_files = list({path.resolve(): path for path in paths}.values())
        self._hints = categories_from_paths({entry.path for entry in self.entries if not entry.category}, known)
        self._by_caption: dict[str, str] = {}
        self._fallback = category_with_parts(options.parts) or (next(iter(known)) if len(known) == 1 else UNKNOWN)
        self._turns: dict[tuple[Path, str], int] = {}
        self._parts = cache(lambda category: self.taxonomy or built_in_parts(category))

    def read_captions(self) -> dict[Path, list[CaptionRow]]:
        """Do this before reading shapes, since Text2Shape gives their categories only here."""
        files = {}
        for path in self.caption_files:
            try:
                files[path] = read_captions(path)
            except InputError as error:
                self.refused.append(Refusal(str(path), str(error).removeprefix(f"{path}: ")))
            except OSError as error:
                self.refused.append(Refusal(str(path), f"It cannot be read: {error.strerror}."))
        self._by_caption = {row.item: row.category for rows in files.values() for row in rows if row.category}
        return files

    def category(self, entry: Entry, from_file: str | None = None) -> str:
        stated = self.chosen_category or from_file or entry.category or self._by_caption.get(entry.name)
        return canonical(stated or "") or self._hints.get(entry.path) or self._fallback

    def read(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Shape | None]]:
        """Each entry with its shape, or with None after a refusal."""
        with closing(tables_ahead([entry.path for entry in entries if entry.is_table])) as tables:
            for entry in entries:
                yield entry, self._read(entry, next(tables) if entry.is_table else None)

    def completed(self, batch: Sequence[tuple[Entry, Shape]]) -> Iterator[Shape]:
        """The shapes, each with an orientation and with segments."""
        shapes = [shape for _, shape in batch]
        open_questions = defaultdict(list)
        for index, (entry, shape) in enumerate(batch):
            if shape.up is None or shape.turns is None:
                open_questions[shape.category or UNKNOWN, shape.up, entry.aligned and entry.path.parent].append(index)
        for (category, up, aligned_folder), indices in open_questions.items():
            clouds = [shapes[index].cloud for index in indices]
            if aligned_folder:
                if (aligned_folder, category) not in self._turns:
                    votes = Counter(each.turns for each in guess_orientations(clouds[:_VOTERS], category, up))
                    self._turns[aligned_folder, category] = votes.most_common(1)[0][0]
                answers = [(up, self._turns[aligned_folder, category])] * len(indices)
            else:
                answers = [(each.up, each.turns) for each in guess_orientations(clouds, category, up)]
            for index, (axis, turns) in zip(indices, answers, strict=True):
                shapes[index] = replace(shapes[index], up=axis, turns=turns)
        return (split_automatically(shape, self._parts(shape.category or UNKNOWN)) for shape in shapes)

    def _read(self, entry: Entry, table: np.ndarray | None) -> Shape | None:
        try:
            shape = entry.read(table)
            names = shape.label_names or {
                number: name for number, name in enumerate(self.options.parts) if name.strip()
            }
            if self.options.up not in (None, shape.up):
                shape = replace(shape, up=self.options.up, turns=None)
            return settle_segments(replace(shape, category=self.category(entry, shape.category), label_names=names))
        except InputError as error:
            inside = "" if entry.name in entry.path.parts or entry.name == entry.path.stem else f"Shape {entry.name}: "
            self.refused.append(Refusal(str(entry.path), f"{inside}{error}"))
            return None
