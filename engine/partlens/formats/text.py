"""Text as editors and spreadsheets save it."""

import json
import math
import re
from pathlib import Path
from typing import Any

import charset_normalizer

from partlens.errors import InputError

MAX_TEXT_BYTES = 2 << 30
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_HEAD_BYTES = 1 << 14


def _decode(data: bytes) -> charset_normalizer.CharsetMatch:
    """The first encoding that fits. The library's own ranking takes some UTF-8 for Windows text."""
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    return min(matches, key=lambda match: _ENCODINGS.index(match.encoding))


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"It is larger than the limit of {MAX_TEXT_BYTES >> 30} GB for a list or table.")
    return str(_decode(path.read_bytes()))


def read_head(path: Path) -> tuple[list[str], str]:
    """The first lines of a text of any size, and the name of its encoding."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES) + file.readline(_HEAD_BYTES)
        match = _decode(head + file.read(len(head) % 2))  # whole characters, also in UTF-16
        lines = re.split(r"\r\n|\r|\n", str(match))
        return lines[:-1] if file.read(1) else lines, "utf-8-sig" if match.encoding == "utf_8" else match.encoding


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid JSON: {error}.") from error


def plain(name: str) -> str:
    """A column's name without the case, spacing and punctuation that people vary.

    >>> plain(" Model_ID ")
    'modelid'
    """
    return re.sub(r"[\W_]", "", name.casefold())
