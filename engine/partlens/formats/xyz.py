"""Clouds as text, one point a line: XYZ, PTS, CSV and their kin."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from partlens.errors import InputError
from partlens.formats.columns import AXES, POSITIONS, RGB, name_columns, role, shape_from_columns
from partlens.formats.numbers import BLOCK, MISSING, Dialect, is_comment, is_number, parse_rows, split_cells
from partlens.formats.shape import ReadOptions, Shape
from partlens.formats.text import read_head

_SEPARATORS = (";", "\t", "|", ",", " ")
_PANDAS_HEADER = re.compile(r"(,?)0,1,2(,3(,\d+)*)?")  # for a table whose columns have no names


class _Layout(NamedTuple):
    start: int  # lines before the first row
    dialect: Dialect
    names: list[str] | None
    indexed: bool = False  # whether the first column only numbers the rows


def read_xyz(path: Path, options: ReadOptions) -> Shape:
    lines, encoding = read_head(path)
    start, dialect, names, indexed = _layout(lines, counts=path.suffix.lower() == ".pts")
    with path.open(encoding=encoding, errors="replace") as file:
        for _ in range(start):
            file.readline()
        columns = parse_rows(_utf8_blocks(file), dialect, start + 1)[indexed:]
    if names:
        return shape_from_columns(dict(zip(names, columns, strict=True)))
    if path.suffix.lower() == ".xyzrgb" and len(columns) == 6:
        return shape_from_columns(dict(zip((*AXES, *RGB), columns, strict=True)))
    if len(columns) > 3 and _counts_rows(columns[0]):
        raise InputError("Its first column numbers the rows. Add a header that names the columns x, y and z.")
    if dialect.counts and start and len(columns) in (4, 7):  # Leica's PTS puts an intensity before the colour
        intensity = columns.pop(3)
        return shape_from_columns(name_columns(columns) | {"intensity": intensity})
    return shape_from_columns(name_columns(columns))


def _counts_rows(column: np.ndarray) -> bool:
    return len(column) >= 20 and column[-1] - column[0] == len(column) - 1 and bool((np.diff(column) == 1).all())


def holds_points(lines: list[str]) -> bool:
    """Whether a text that starts like this is a cloud, and not a licence or another kind of table."""
    try:
        _layout(lines, counts=False)
    except InputError:
        return False
    return True


def _utf8_blocks(file: TextIO) -> Iterator[bytes]:
    while block := file.read(BLOCK):
        yield (block + file.readline(BLOCK)).encode()


def _layout(lines: list[str], counts: bool) -> _Layout:
    """Rows start below a header that names x, y and z, or else at the first line with three numbers."""
    if lines[1:] and "." in lines[1] and (numbered := _PANDAS_HEADER.fullmatch(lines[0])):
        width, indexed = lines[0].count(",") + 1, bool(numbered[1])
        return _Layout(1, _dialect(lines[1:], ",", width, counts, None), None, indexed)
    for number, line in enumerate(lines[:100]):
        options = {separator: split_cells(line[:100_000], separator) for separator in _SEPARATORS}
        for separator in _SEPARATORS:
            if names := _headings(line, separator):
                start = number + 1 + _is_count_or_units("".join(lines[number + 1 : number + 2]), separator)
                widths = {len(_trimmed(split_cells(row, separator))) for row in lines[start : start + 5]}
                if len(names) in widths or not is_comment(line):
                    return _Layout(start, _dialect(lines[start:], separator, len(names), counts, names), names)
        separator = max(options, key=lambda each: _share_of_numbers(options[each]))
        if _is_row(options[separator]):
            width = max(
                len(_trimmed(split_cells(row, separator))) for row in lines[number:][:20] if not is_comment(row)
            )
            start = _first_row(lines[:number], separator, width)
            return _Layout(start, _dialect(lines[start:], separator, width, counts, None), None)
    raise InputError("It holds no points: no line has three numbers for x, y and z.")


def _is_count_or_units(line: str, separator: str) -> bool:
    """CloudCompare may write the number of points under the header, and people write units there."""
    cells = split_cells(line, separator)
    return line.strip().isdigit() or not any(is_number(cell) or cell in MISSING[1:] for cell in cells)


def _is_row(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) >= 3 and all(map(is_number, filled[:3]))


def _share_of_numbers(cells: list[str]) -> float:
    """A decimal comma also seems to separate cells, but not into numbers alone."""
    return sum(map(is_number, cells)) / len(cells) if _is_row(cells) else 0


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end."""
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def _headings(line: str, separator: str) -> list[str] | None:
    cells = _trimmed(split_cells(line.lstrip("#/ "), separator))
    roles = set(map(role, cells))
    if not any(roles.issuperset(axes) for axes in POSITIONS):
        return None
    return [cell if cell and cell not in cells[:place] else f"column{place + 1}" for place, cell in enumerate(cells)]


def _first_row(above: list[str], separator: str, width: int) -> int:
    """A line above the first good row may be a row with a gap in it, or a header that leaves the position open."""
    for number, line in enumerate(above):
        cells = _trimmed(split_cells(line, separator))
        if len(cells) == width and not is_comment(line):
            if sum(map(is_number, cells)) >= max(width - 2, 2):
                return number
            if separator != " " and all(cells):
                raise InputError(f"Its header ({', '.join(cells[:8])}) should name the columns x, y and z.")
    return len(above)


def _dialect(lines: list[str], separator: str, width: int, counts: bool, names: list[str] | None) -> Dialect:
    rows = [split_cells(line, separator) for line in lines[:100] if not is_comment(line)]
    axes = {axis for each in POSITIONS for axis in each}
    words = []
    for place in range(width):
        cells = [row[place] for row in rows if len(row) > place and row[place]]
        is_axis = role(names[place]) in axes if names else place < 3
        if not is_axis and (not cells or sum(map(is_number, cells)) < len(cells) / 2):
            words.append(place)
    return Dialect(width, separator, tuple(words), counts)
