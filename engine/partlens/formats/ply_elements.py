"""A PLY file's header and elements, as columns. plyfile reads the header and binary data."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from plyfile import PlyData, PlyElement, PlyElementParseError, PlyListProperty, PlyParseError

from partlens.errors import InputError
from partlens.formats.numbers import Dialect, parse_rows
from partlens.formats.shape import check_count

CORNERS = ("vertex_indices", "vertex_index")
_TRIANGLES = {"face": dict.fromkeys(CORNERS, 3) | {"texcoord": 6}}
_COUNT = re.compile(r"(?m)^(element\s+(\S+)\s+)(\d+)")
_MAX_HEADER = 1 << 24
_LINES = 1 << 17

Element = dict[str, np.ndarray]


class _AsciiHeader(io.BufferedReader):
    """plyfile refuses a header with any other letter, even in a comment."""

    header_size = 0

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        return data if data.isascii() or self.tell() > self.header_size else b"?" * len(data)


def read_elements(path: Path) -> tuple[str, dict[str, Element]]:
    """The header's text, and the elements that have rows. Lists of one length become a second axis."""
    with _AsciiHeader(io.FileIO(path)) as file:
        lines = [file.readline(8).removeprefix(codecs.BOM_UTF8)]
        while lines[-1].strip() != b"end_header":
            if lines[0].strip() != b"ply" or not lines[-1] or file.tell() > _MAX_HEADER:
                raise InputError("It has no complete PLY header.")
            lines.append(file.readline(_MAX_HEADER))
        header, file.header_size = b"".join(lines).decode(errors="replace"), file.tell()
        counts = {name: int(count) for _, name, count in _COUNT.findall(header)}
        if not counts.get("vertex"):
            raise InputError("It holds no points.")
        check_count(counts["vertex"])
        if sum(counts.values()) > (size := path.stat().st_size):
            raise InputError(f"It is cut short: it promises {sum(counts.values()):,} rows in {size:,} bytes.")
        try:
            is_text = re.search(r"(?m)^format\s+ascii", header)
            elements = _read_text(file, header, counts) if is_text else _read_binary(file)
        except PlyParseError as error:
            raise InputError(f"It is damaged: {error}.") from error
    return header, {
        name: {column: _stacked(values) for column, values in element.items()}
        for name, element in elements.items()
        if counts[name]
    }


def _cut_short(element: str, promised: int, found: int) -> InputError:
    return InputError(f"It is cut short: it promises {promised:,} {element} rows but holds {found:,}.")


def _read_binary(file: io.BufferedReader, triangles: bool = True) -> dict[str, Element]:
    """A mesh of `triangles` alone can be mapped into memory, which is far quicker, so that is tried first."""
    file.seek(0)
    try:
        data = PlyData.read(file, known_list_len=_TRIANGLES if triangles else {})
    except PlyElementParseError as error:
        if triangles and error.element.name == "face":
            return _read_binary(file, triangles=False)
        if error.message == "early end-of-file":
            raise _cut_short(error.element.name, error.element.count, error.row) from error
        raise
    return {element.name: {name: element[name] for name in element.data.dtype.names} for element in data}


def _read_text(file: io.BufferedReader, header: str, counts: dict[str, int]) -> dict[str, Element]:
    """plyfile is many times slower on text, and refuses the extra values that MeshLab writes after a face."""
    lines = filter(bytes.strip, file)
    line, elements = header.count("\n") + 1, {}
    without_rows = "\n".join(filter(None, map(str.strip, _COUNT.sub(r"\g<1>0", header).splitlines()))) + "\n"
    for element in PlyData.read(io.BytesIO(without_rows.encode("ascii", "replace"))):
        layout, chunks = element.dtype(), _chunks(lines, element.name, counts[element.name])
        if layout.hasobject:
            elements[element.name] = _rows_with_lists(chunks, element)
        elif counts[element.name]:
            table = parse_rows(map(b"".join, chunks), Dialect(len(layout)), line)
            elements[element.name] = {name: table.pop(0).astype(layout[name]) for name in layout.names}
        line += counts[element.name]
    return elements


def _chunks(lines: Iterator[bytes], element: str, count: int) -> Iterator[list[bytes]]:
    for done in range(0, count, _LINES):
        chunk = list(islice(lines, min(_LINES, count - done)))
        if len(chunk) < min(_LINES, count - done):
            raise _cut_short(element, count, done + len(chunk))
        yield chunk


def _rows_with_lists(chunks: Iterator[list[bytes]], element: PlyElement) -> Element:
    columns: dict[str, list[list[bytes]]] = {each.name: [] for each in element.properties}
    lists = {each.name for each in element.properties if isinstance(each, PlyListProperty)}
    has_extras = False
    for words in (line.split() for chunk in chunks for line in chunk):
        end = 0
        for name, column in columns.items():
            start = end + (name in lists)
            end = start + (int(words[end]) if name in lists and end < len(words) else 1)
            column.append(words[start:end])
        if end > len(words):
            raise InputError(f"A {element.name} row has too few values.")
        has_extras |= end < len(words)
    result = {}
    for each in element.properties:
        rows = columns[each.name]
        values = np.array([word for row in rows for word in row], float).astype(each.val_dtype)
        if each.name not in lists:
            if not has_extras:  # or else these values are not what the header calls them
                result[each.name] = values
        elif len(set(map(len, rows))) == 1:
            result[each.name] = values.reshape(len(rows), len(rows[0]))
        else:
            result[each.name] = np.fromiter(np.split(values, np.cumsum(list(map(len, rows)))[:-1]), object)
    return result


def _stacked(values: np.ndarray) -> np.ndarray:
    return np.stack(list(values)) if values.dtype == object and len(set(map(len, values))) == 1 else values
