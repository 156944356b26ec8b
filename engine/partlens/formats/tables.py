"""The one reader and writer of tables that people type or save from a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from partlens.errors import InputError
from partlens.formats.text import plain, read_text

Columns = Mapping[str, Sequence[str]]
"""Each wanted column, with the `plain` headings that stand for it, best first."""

ITEM_HEADINGS = (
    *("item", "itemname", "itemid", "modelid", "shapeid", "shape", "filename", "file", "path"),
    *("name", "uid", "model", "id"),
)
SPLIT_HEADINGS = ("split", "set", "subset")
SPLIT_SPELLINGS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
SAVE_AS_CSV = "It is a spreadsheet. Save it as CSV, and use that."
_SEPARATORS = ",;\t| "
_TITLE_LINES = 50
_FORMULA_STARTS = ("=", "+", "-", "@")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


class Header(NamedTuple):
    line: int
    separator: str
    headings: list[str]


def match_headings(headings: Sequence[str], columns: Columns) -> dict[str, int]:
    """Where each column is, for those that are there."""
    found: dict[str, int] = {}
    headings = [plain(heading) for heading in headings]
    for column, names in columns.items():
        place = next((headings.index(name) for name in names if name in headings), None)
        if place is not None and place not in found.values():
            found[column] = place
    return found


def find_header(lines: Iterable[str], required: Columns) -> Header | None:
    """The first line that names every required column, whatever titles stand above it."""
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for separator in _SEPARATORS:
            headings = next(csv.reader([line[:10_000].strip("\r\n")], delimiter=separator, skipinitialspace=True), [])
            if len(match_headings(headings, required)) == len(required):
                return Header(number, separator, headings)
    return None


def read_table(path: Path, required: Columns, optional: Columns | None = None, prose: str = "") -> list[Row]:
    """The wanted cells of each row that is not empty. The `prose` column, if last, may hold unquoted separators."""
    try:
        if path.suffix.lower() in SPREADSHEETS:
            raise InputError(SAVE_AS_CSV)
        return _rows(read_text(path), required, optional or {}, prose)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _rows(text: str, required: Columns, optional: Columns, prose: str) -> list[Row]:
    lines = io.StringIO(text.replace("\0", ""), newline=None).readlines()
    header = find_header(lines, required)
    if header is None:
        raise InputError(f"It needs a header row that names the columns {', '.join(required)}.")
    places = match_headings(header.headings, {**required, **optional})
    width = max(place for place, heading in enumerate(header.headings) if heading.strip()) + 1
    parse = partial(csv.reader, delimiter=header.separator, skipinitialspace=header.separator != "\t")
    reader = parse(lines[header.line :])
    rows, line = [], header.line + 1
    try:
        for cells in reader:
            last = header.line + reader.line_num
            if last > line:  # a quote that was never closed would swallow the rows below it
                list(parse(lines[line - 1 : last], strict=True))
            if any(cell.strip() for cell in cells[width:]):
                if places.get(prose) != width - 1:
                    raise InputError(f"Line {line} has more cells than the header. Put quotes round text.")
                cells[width - 1] = f"{header.separator} ".join(filter(None, cells[width - 1 :]))
            cells += [""] * (width - len(cells))
            wanted = {column: _unguarded(cells[place].strip()) for column, place in places.items()}
            if any(wanted.values()) and cells != header.headings:
                rows.append(Row(line, wanted))
            line = last + 1
    except csv.Error as error:
        raise InputError(f"Line {line} cannot be read ({error}). Check its quotes.") from error
    return rows


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which `read_table` takes off again."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows([f"'{cell}" if _is_formula(cell) else cell for cell in row] for row in rows)


def _is_formula(cell: object) -> bool:
    return isinstance(cell, str) and cell.lstrip("'").startswith(_FORMULA_STARTS)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell) else cell
