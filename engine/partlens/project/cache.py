"""Derived data, keyed by what it came from. The file can be deleted whenever the project is closed."""

import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path


class Cache:
    """`kind` names the product and whatever made it, such as a model; `key` names its input."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, timeout=60)
        self._connection.executescript(
            """PRAGMA page_size = 16384;
               CREATE TABLE IF NOT EXISTS entries (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key))"""
        )
        self.close = self._connection.close

    def get(self, kind: str, key: str) -> bytes | None:
        row = self._connection.execute("SELECT value FROM entries WHERE kind = ? AND key = ?", (kind, key)).fetchone()
        return row[0] if row else None

    def missing(self, kind: str, keys: Iterable[str]) -> list[str]:
        """The distinct keys that have no value yet, in order."""
        query = "SELECT 1 FROM entries WHERE kind = ? AND key = ?"
        return [key for key in dict.fromkeys(keys) if not self._connection.execute(query, (kind, key)).fetchone()]

    def put(self, kind: str, values: Mapping[str, bytes]) -> None:
        with self._connection:
            self._connection.executemany(
                "REPLACE INTO entries VALUES (?, ?, ?)", [(kind, key, value) for key, value in values.items()]
            )
