"""Exporting a project's history as an edits file, for another copy to merge."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from partlens.errors import InputError
from partlens.exchange.team_file import FIELD_COLUMNS, VERSION, EditsFile, segments_hash, write_edits_file
from partlens.progress import Progress, silent, track
from partlens.project import Item, Project
from partlens.project.rows import Change, Recorder, Row
from partlens.project.taxonomy import part_from_row, part_row

_Steps = list[tuple[int, Change]]  # the changes of one row, each with its edit's place in the file
_Tables = dict[str, dict[Any, _Steps]]  # by table, then by the last column of the row's key


@dataclass(frozen=True)
class ExportedEdits:
    items: int
    authors: list[str]
    bytes: int

    def __str__(self) -> str:
        return f"Exported the edits of {', '.join(self.authors)} to {self.items:,} items ({self.bytes / 1000:,.1f} kB)."


def export_edits(project: Project, path: Path, overwrite: bool = False, progress: Progress = silent) -> ExportedEdits:
    """Write every edit made in this copy, each under its author. A merge skips those that it already has."""
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or allow it to be overwritten.")
    with project.database.snapshot():
        signatures, edited = _read_history(project)
        taxonomy = edited.pop(None, {}).get("parts", {})
        items = [project.item(item) for item in sorted(filter(None, edited))]
        if not items and not taxonomy:
            raise InputError(f"Nobody has edited {project.root} yet, so there is nothing to export.")
        entries = [_item_entry(project, item, edited[item.id]) for item in items]
        parts = _part_entries(project, taxonomy, {item.category for item in items})
    for item, entry in zip(track(items, "Exporting edits", progress), entries, strict=True):
        entry["imported_segments"] = segments_hash(project.imported_segments(item))
    content = {"format": "partlens-edits", "version": VERSION, "edits": signatures, "parts": parts, "items": entries}
    write_edits_file(EditsFile.model_validate(content), path)
    return ExportedEdits(len(items), sorted({each["author"] for each in signatures}), path.stat().st_size)


def _read_history(project: Project) -> tuple[list[dict[str, str]], dict[int | None, _Tables]]:
    places: dict[tuple[str, str], int] = {}
    edited: dict[int | None, _Tables] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    photos = {item for (item,) in project.database.execute("SELECT item FROM photos")}
    edits = project.database.execute("SELECT revision, uid, author FROM edits ORDER BY revision").fetchall()
    for revision, uid, author in edits:
        for change in project.history.changes(revision):
            # A shape's review cards name segments, whose ids differ between copies.
            is_about_a_photo = change.table in ("photos", "decisions") and change.item in photos
            if is_about_a_photo or change.table in ("parts", "items", "captions", "segments", "moves"):
                place = places.setdefault((uid, change.credit or author), len(places))
                row = [*change.key.values()][-1]
                edited[change.item][change.table][row].append((place, change))
    return [{"uid": uid, "author": author} for uid, author in places], edited


def _trail(steps: _Steps, value: Callable[[Row], Any], row: Row | None = None) -> dict[str, Any]:
    """Walk back from `row`, as it is now, because a change may hold only some of the columns."""
    trail = []
    for place, change in reversed(steps):
        after = change.after and {**(row or {}), **change.after}
        row = change.before and {**(after or {}), **change.before}
        old, new = row and value(row), after and value(after)
        if old != new or change.table == "segments":  # a segment that only changed size is still part of the story
            trail.append((place, new))
    return {"start": row and value(row), "steps": trail[::-1]}


def _columns(*names: str) -> Callable[[Row], Any]:
    return lambda row: row[names[0]] if len(names) == 1 else tuple(row[name] for name in names)


def _item_entry(project: Project, item: Item, tables: _Tables) -> dict[str, Any]:
    own = tables["items"][item.id]
    fields = {name: _trail(own, _columns(*columns), item._asdict()) for name, columns in FIELD_COLUMNS.items()}
    query = "SELECT position, segment, point_set FROM moves WHERE item = ?"
    standing = {row[0]: {"segment": row[1], "point_set": row[2]} for row in project.database.execute(query, (item.id,))}
    point_sets: dict[int, int] = {}

    def move(row: Row) -> tuple[int, int]:
        return row["segment"], point_sets.setdefault(row["point_set"], len(point_sets))

    positions = sorted({*standing, *tables["moves"]})
    moves = [_trail(tables["moves"][position], move, standing.get(position)) for position in positions]
    read = Recorder(project.database).read
    return {
        "name": item.name,
        "geometry": item.geometry,
        "fields": {name: trail for name, trail in fields.items() if trail["steps"]},
        "identity": _trail(renamed, _columns("identity")) if (renamed := tables["photos"][item.id]) else None,
        "decisions": {key: _trail(steps, _columns("verdict")) for key, steps in tables["decisions"].items()},
        "captions": {key: _trail(steps, _columns("text", "model")) for key, steps in tables["captions"].items()},
        "labels": {key: _trail(steps, _columns("part", "status")) for key, steps in tables["segments"].items()},
        "moves": moves,
        "point_sets": [(read("point_sets", {"id": each}) or {})["rows"] for each in point_sets],
    }


def _part_entries(project: Project, edited: dict[str, _Steps], categories: set[str]) -> dict[str, Any]:
    """The parts that were edited, and those that the edited items' labels may name."""
    rows = {part.id: part_row(part) for part in project.parts(retired=True)}
    columns = project.database.columns("parts")

    def state(row: Row) -> dict[str, Any]:
        return asdict(part_from_row([row.get(column) for column in columns]))

    wanted = sorted({*edited, *(key for key, row in rows.items() if row["category"] in categories)})
    return {key: _trail(edited.get(key, []), state, rows.get(key)) for key in wanted}
