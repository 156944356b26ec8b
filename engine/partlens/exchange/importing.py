"""Importing files, folders and data sets into a project."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from partlens.exchange.categories import UNKNOWN, PartBook, adopt_taxonomy, part_named_by
from partlens.exchange.duplicates import find_near_duplicates, store_outlines
from partlens.exchange.lookup import ItemLookup
from partlens.exchange.naming import Names, source_of
from partlens.exchange.options import Duplicate, ImportOptions, ImportReport, Refusal, counted
from partlens.exchange.plan import Plan
from partlens.exchange.repeats import Repeats
from partlens.exchange.segments import needs_splitting
from partlens.formats.captions import CaptionRow
from partlens.formats.shape import Entry, Shape
from partlens.progress import Progress, Update, silent
from partlens.project import Item, NewItem, Project, Suggestion
from partlens.shapes.orientation import guess_orientation

__all__ = ["ImportOptions", "ImportReport", "Refusal", "import_sources"]

_BATCH_BYTES = 32 << 20
_BATCH_SHAPES = 2000
_NAME_CONFIDENCE = 0.9
_FILE_CONFIDENCE = 0.5


def import_sources(
    project: Project,
    sources: Sequence[str | Path],
    options: ImportOptions | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """Add every shape and caption that the sources hold. A bad file is refused by name, and the others go in.

    Shapes are stored in batches, so after a cancel or a crash the same import carries on where it stopped.
    """
    plan = Plan(sources, options or ImportOptions(), {item.category for item in project.items()}, progress)
    captions = plan.read_captions()
    if plan.taxonomy and plan.options.taxonomy:
        adopt_taxonomy(project, plan.taxonomy, Path(plan.options.taxonomy))
    run = _Import(project, plan, progress)
    run.add_shapes()
    run.add_captions(captions)
    if run.with_split:
        run.report.near_duplicates = find_near_duplicates(project, run.with_split, progress)
    return run.report


class _Import:
    def __init__(self, project: Project, plan: Plan, progress: Progress) -> None:
        self.report = ImportReport(refused=plan.refused)
        self.with_split: set[str] = set()
        self._project, self._plan, self._progress = project, plan, progress
        self._names, self._book, self._repeats = Names(project, plan.entries), PartBook(project), Repeats(project)
        self._first_with = {item.geometry: item.name for item in reversed(project.items())}
        self._second_names: dict[str, Item] = {}
        self._done = 0

    def add_shapes(self) -> None:
        new: list[tuple[Entry, Shape]] = []
        repeated: list[tuple[Item, Shape]] = []
        size = 0
        self._advance(0)
        if category := self._plan.chosen_category:  # its parts may be for labels that are still to be made
            for name in filter(str.strip, self._plan.options.parts):
                self._book.part_id(category, name)
        for entry, shape in self._plan.read(self._plan.entries):
            item = shape and self._names.existing(entry, shape.cloud)
            if shape and item:
                repeated.append((item, shape))
            elif shape:
                new.append((entry, shape))
            # Splitting a shape takes longer than reading it, so that is when it counts as done.
            self._advance(shape is None or item is not None or not needs_splitting(shape))
            size += _size(shape) if shape else 0
            del shape
            if size >= _BATCH_BYTES or len(new) + len(repeated) >= _BATCH_SHAPES:
                self._store(new, repeated)
                new, repeated, size = [], [], 0
        self._store(new, repeated)
        self.report.notes += self._repeats.notes()

    def add_captions(self, files: Mapping[Path, Sequence[CaptionRow]]) -> None:
        find = ItemLookup(self._project.items_changed_since(0))
        for path, rows in files.items():
            items = {name: self._second_names.get(name) or find(name) for name in {row.item for row in rows}}
            self.report.captions += self._project.add_captions(
                (item, row.text, row.model) for row in rows if (item := items[row.item])
            )
            if lost := [row.item for row in rows if not items[row.item]]:
                what = f"{counted(len(lost), 'caption')} for shapes that are not in the project"
                self.report.notes.insert(0, f"{path.name} has {what}, such as '{lost[0]}'.")
            elif not rows:
                self.report.refused.append(Refusal(str(path), "It holds no captions."))

    def _advance(self, shapes: int) -> None:
        self._done += shapes
        self._progress(Update("Importing", self._done, len(self._plan.entries)))

    def _store(self, new: list[tuple[Entry, Shape]], repeated: list[tuple[Item, Shape]]) -> None:
        if new:
            self._add(new)
        if repeated:
            self._update(repeated)

    def _add(self, batch: list[tuple[Entry, Shape]]) -> None:
        shapes, records = [], []
        for (entry, before), shape in zip(batch, self._plan.completed(batch), strict=True):
            self._advance(needs_splitting(before))
            category = shape.category or UNKNOWN
            assert shape.segments is not None
            shapes.append(shape)
            records.append(
                NewItem(
                    name=self._names.claim(entry),
                    category=category,
                    cloud=shape.cloud,
                    segments=shape.segments,
                    labels=self._labels(shape, category),
                    segment_names=shape.segment_names,
                    mesh=shape.mesh,
                    orientation=shape.orientation,
                    split=shape.split,
                    source=source_of(entry),
                )
            )
        suggested = [self._suggestions(shape, record.category) for shape, record in zip(shapes, records, strict=True)]
        self._book.save()

        def add_the_rest(items: list[Item]) -> None:
            if rows := [Suggestion(item.id, *row) for item, each in zip(items, suggested, strict=True) for row in each]:
                self._project.suggest(rows)
            self._add_own_captions(list(zip(items, shapes, strict=True)))

        items = self._project.add_items(records, add_the_rest)
        self.report.imported += len(items)
        store_outlines(
            self._project, ((item, each.cloud) for item, each in zip(items, shapes, strict=True) if item.split)
        )
        for item, shape in zip(items, shapes, strict=True):
            if self._first_with.setdefault(item.geometry, item.name) != item.name:
                self.report.duplicates.append(Duplicate(item.name, self._first_with[item.geometry]))
            if item.split:
                self.with_split.add(item.name)
            self.report.notes += [f"{item.name}: {warning}" for warning in shape.warnings]

    def _update(self, batch: list[tuple[Item, Shape]]) -> None:
        up = self._plan.options.up
        categories = [self._repeats.category(item, shape, self._plan.chosen_category) for item, shape in batch]
        labels = [self._labels(shape, category) for (_, shape), category in zip(batch, categories, strict=True)]
        self._book.save()
        with self._project.edit("Import what is new about shapes that were already there") as edit:
            for (item, shape), category, its_labels in zip(batch, categories, labels, strict=True):
                before = len(edit.rows.changes)
                edit.set_category(item, category)
                if up not in (None, item.up):
                    edit.set_orientation(item, guess_orientation(shape.cloud, category, up))
                self._repeats.update(edit, item, shape, its_labels)
                self.report.updated += len(edit.rows.changes) > before
                if shape.split and not item.split:
                    self.with_split.add(item.name)
        self.report.already_there += len(batch)
        self._add_own_captions(batch)

    def _labels(self, shape: Shape, category: str) -> dict[int, str]:
        self._book.note_numbers(category, shape.label_names)
        named = shape.segment_parts.items()
        return {
            segment: self._book.part_id(category, name) for segment, name in named if segment not in shape.suggested
        }

    def _suggestions(self, shape: Shape, category: str) -> list[tuple[int, str, float, str]]:
        rows = []
        for segment, name in shape.segment_names.items():
            if segment in shape.segment_parts:
                if segment in shape.suggested:
                    part_id = self._book.part_id(category, shape.segment_parts[segment])
                    rows.append((segment, part_id, _FILE_CONFIDENCE, "file"))
            elif name and (part := part_named_by(name, self._book.parts(category))):
                rows.append((segment, part.id, _NAME_CONFIDENCE, "name"))
        return rows

    def _add_own_captions(self, batch: list[tuple[Item, Shape]]) -> None:
        self._second_names |= {shape.name: item for item, shape in batch if shape.name}
        if rows := [(item, *caption) for item, shape in batch for caption in shape.captions]:
            self.report.captions += self._project.add_captions(rows)


def _size(shape: Shape) -> int:
    arrays = [shape.cloud.points, *shape.cloud.fields.values()]
    return sum(each.nbytes for each in arrays + ([shape.mesh.vertices, shape.mesh.faces] if shape.mesh else []))
