"""Captions in CSV, JSON or JSON Lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from partlens.errors import InputError
from partlens.formats.tables import ITEM_HEADINGS, SPLIT_HEADINGS, Columns, match_headings, read_table
from partlens.formats.text import read_text

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
COLUMNS = {
    "item": ITEM_HEADINGS,
    "caption": ("caption", "captions", "description", "descriptions", "text", "texts", "utterance", "sentence"),
}
_OPTIONAL = {
    "category": ("category", "categories", "categorypath"),
    "model": ("writtenby",),
    "identity": ("identity", "personid", "pid"),
    "split": SPLIT_HEADINGS,
}
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


class CaptionRow(NamedTuple):
    item: str
    text: str
    model: str | None = None
    category: str | None = None
    identity: str | None = None
    split: str | None = None


def read_captions(path: Path, columns: Columns = COLUMNS, keep_empty: bool = False) -> list[CaptionRow]:
    """With `keep_empty`, a row without a text stays, for the sake of its other cells."""
    if path.suffix.lower() in JSON_SUFFIXES:
        try:
            documents = _documents(read_text(path))
            records = [record for document in documents for record in _records(document, columns)]
        except (InputError, ValueError, RecursionError) as error:
            raise InputError(f"{path}: It cannot be read as JSON captions: {error}") from error
    else:
        records = [row.cells for row in read_table(path, columns, _OPTIONAL, prose="caption")]
    return [
        CaptionRow(each["item"], text, *(each.get(name) or None for name in CaptionRow._fields[2:]))
        for each in records
        if (text := tidy(each["caption"])) or keep_empty
    ]


def tidy(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _documents(text: str) -> Iterator[Any]:
    """One JSON value after another, which covers JSON Lines too."""
    decoder, position = json.JSONDecoder(), 0
    while position < len(text):
        if text[position].isspace():
            position += 1
        else:
            document, position = decoder.raw_decode(text, position)
            yield document


def _records(value: Any, columns: Columns, item: str | None = None) -> Iterator[dict[str, str]]:
    """Objects with an item and a caption, or texts under their item's name, in lists or objects of any depth."""
    if isinstance(value, list):
        for each in value:
            yield from _records(each, columns, item)
    elif isinstance(value, dict):
        values = list(value.values())
        found = {name: values[at] for name, at in match_headings(list(value), {**columns, **_OPTIONAL}).items()}
        if "caption" not in found:
            for key, each in value.items():
                if "item" not in found or not isinstance(each, str):  # or it is a detail of a record without text
                    yield from _records(each, columns, key)
        else:
            texts = found.pop("caption")
            details = {name: str(each).strip() for name, each in found.items() if each is not None}
            for record in _records(texts, columns, details.get("item", item)):
                yield details | record
    elif isinstance(value, str):
        if item is None:
            raise InputError(f'"{value[:40]}" belongs to no item. Write {{"item": ..., "caption": ...}}.')
        yield {"item": item, "caption": value}
