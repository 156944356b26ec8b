"""Rows of numbers in text, parsed block by block so that memory follows the numbers and not the text."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow
import pyarrow.csv

from partlens.errors import InputError
from partlens.formats.shape import check_count
from partlens.formats.six_decimals import parse_six_decimals

BLOCK = 1 << 23
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d+|\.)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)
MISSING = ("", "NA", "N/A", "n/a", "null", "NULL", "None", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!")
_DECIMAL_COMMA = re.compile(rb"\d,\d")
_QUOTED_DECIMAL_COMMA = re.compile(rb'(^|,)"-?\d+,\d', re.MULTILINE)


@dataclass(frozen=True)
class Dialect:
    width: int
    separator: str = " "  # a space stands for any run of white space
    words: tuple[int, ...] = ()  # the columns that hold text
    counts: bool = False  # whether a line with one number, a scan's size, may come between rows


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_comment(line: str) -> bool:
    line = line.lstrip('\ufeff" \t')
    return line.startswith(("#", "//")) and not line.startswith(MISSING[1:])


def split_cells(line: str, separator: str) -> list[str]:
    line = line.replace("−", "-")  # as spreadsheets write a minus in Sweden
    line = " ".join(line.split()) if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator)) if '"' in line else line.split(separator)
    return [cell.strip() for cell in cells]


def blocks(file: BinaryIO) -> Iterator[bytes]:
    """The rest of the file, cut at line ends."""
    while block := file.read(BLOCK):
        yield block + file.readline(BLOCK)


def read_numbers(path: Path) -> list[np.ndarray]:
    """The float64 columns of a data set's plain table, which has white space between its numbers and no header."""
    with path.open("rb") as file:
        first = file.peek().lstrip().partition(b"\n")[0]
        return parse_rows(blocks(file), Dialect(len(first.split())))


def parse_rows(texts: Iterable[bytes], dialect: Dialect, line: int = 1) -> list[np.ndarray]:
    """One array for each column. `line` is the number of the first line, for messages."""
    columns: list[list[np.ndarray]] = [[] for _ in range(dialect.width)]
    rows, previous = 0, b""
    for text in texts:
        line += previous.count(b"\n")
        previous = text
        parsed = _parse_block(text, dialect, line)
        for column, values in zip(columns, parsed, strict=False):
            column.append(values)
        rows += len(parsed[0]) if parsed else 0
        check_count(rows)
    if not rows:
        raise InputError("It holds no points.")
    return [_joined(column) for column in columns]


def _joined(pieces: list[np.ndarray]) -> np.ndarray:
    whole = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
    pieces.clear()
    return whole


def _parse_block(text: bytes, dialect: Dialect, first_line: int) -> list[np.ndarray]:
    """Tidy rows go straight to Arrow. Others are tidied line by line first, which also finds the line at fault."""
    if dialect.separator == " " and (tables := parse_six_decimals([text], dialect.width)):
        return list(tables[0].T)
    try:
        return _parse_tidy(text, dialect, strict=True)
    except pyarrow.ArrowInvalid:
        lines = text.decode(errors="replace").splitlines()
    rows = {number: row for number, line in enumerate(lines, first_line) if (row := _cells(line, dialect))}
    for number, row in rows.items():
        if len(row) != dialect.width:
            raise InputError(f"Line {number} has {len(row)} values, where {dialect.width} were expected.")
    tidy = "\n".join(map("\x1f".join, rows.values())).encode()
    try:
        return _parse_tidy(tidy, Dialect(dialect.width, "\x1f", dialect.words), strict=False) if rows else []
    except pyarrow.ArrowInvalid as error:
        raise InputError(_fault(rows, dialect)) from error


def _fault(rows: dict[int, list[str]], dialect: Dialect) -> str:
    cells = [
        (f"Line {number} has '{cell[:30]}'", cell)
        for number, row in rows.items()
        for place, cell in enumerate(row)
        if place not in dialect.words and cell not in MISSING
    ]
    if wrong := next((where for where, cell in cells if not is_number(cell)), None):
        return f"{wrong} where a number belongs. Write numbers without units or thousands separators."
    comma = next((where for where, cell in cells if "," in cell), "A line has a number")
    return f"{comma}, but other numbers have a decimal point. Use one decimal mark and no thousands separators."


def _cells(line: str, dialect: Dialect) -> list[str]:
    """No cells for a line that is not a row."""
    cells = split_cells(line.strip("\ufeff\x1a\0"), dialect.separator)
    while len(cells) > dialect.width and not cells[-1]:
        cells.pop()
    is_count = dialect.counts and len(cells) == 1 and cells[0].isdigit()
    return [] if is_count or not any(cells) or is_comment(line) else cells


def _parse_tidy(text: bytes, dialect: Dialect, strict: bool) -> list[np.ndarray]:
    """If `strict`, an empty cell is an error, since it may be a doubled space or an empty row."""
    names = [str(place) for place in range(dialect.width)]
    types = {name: pyarrow.string() if int(name) in dialect.words else pyarrow.float64() for name in names}
    if dialect.separator == ",":
        comma = b'"' in text and _QUOTED_DECIMAL_COMMA.search(text)
    else:
        comma = b"," in text and _DECIMAL_COMMA.search(text)
    table = pyarrow.csv.read_csv(
        pyarrow.py_buffer(text),
        pyarrow.csv.ReadOptions(use_threads=False, column_names=names),
        pyarrow.csv.ParseOptions(delimiter=dialect.separator, quote_char='"' if strict else False),
        pyarrow.csv.ConvertOptions(
            column_types=types, null_values=[] if strict else MISSING, decimal_point="," if comma else "."
        ),
    )
    return [column.to_numpy() for column in table.columns]
