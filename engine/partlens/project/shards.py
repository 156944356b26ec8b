"""Imported arrays, in HDF5 files that are written once and never changed."""

import json
import re
import time
import uuid
from collections import OrderedDict, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path

import h5py
import numpy as np

from partlens.cloud import Cloud, Mesh
from partlens.errors import ProjectError
from partlens.files import written_whole
from partlens.project.records import Item, NewItem

_OPEN_FILES = 32
_OWN_FILE = re.compile(r"[0-9a-f]{32}\.h5|\.[0-9a-f]{32}\.partial")
_ABANDONED_AFTER = 24 * 3600


def _columns(item: NewItem) -> dict[str, np.ndarray]:
    columns = {"points": item.cloud.points, "segments": item.segments.astype(np.int32, copy=False)}
    if item.cloud.colours is not None:
        columns["colours"] = item.cloud.colours
    # A user's field name may hold a slash, so it is kept in an attribute.
    return columns | {f"field{number}": values for number, values in enumerate(item.cloud.fields.values())}


class Shards:
    """A shard joins the rows of items that have the same columns; an item is a range of its rows."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: OrderedDict[str, tuple[h5py.File, dict[str, h5py.Dataset], list[str]]] = OrderedDict()

    def write(self, items: Sequence[NewItem]) -> list[tuple[str, int]]:
        """Store the items' arrays, all or none, and return each one's shard and first row."""
        alike = defaultdict(list)
        for index, item in enumerate(items):
            layout = tuple((name, values.dtype, values.shape[1:]) for name, values in _columns(item).items())
            alike[layout, tuple(item.cloud.fields)].append(index)

        places: dict[int, tuple[str, int]] = {}
        try:
            for indices in alike.values():
                places.update(zip(indices, self._write_shard([items[index] for index in indices]), strict=True))
        except BaseException:
            self.discard({shard for shard, _ in places.values()})
            raise
        return [places[index] for index in range(len(items))]

    def discard(self, shards: Iterable[str]) -> None:
        """Delete shards that were written for items that never came to be."""
        for shard in shards:
            (self._folder / shard).unlink(missing_ok=True)

    def sweep(self, in_use: Container[str]) -> None:
        """Delete what killed imports left behind, once it is too old to belong to one that is still running."""
        for path in self._folder.glob("*"):
            if path.name not in in_use and _OWN_FILE.fullmatch(path.name):
                with suppress(FileNotFoundError):  # another import has just renamed it
                    if time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
                        path.unlink()

    def _write_shard(self, items: Sequence[NewItem]) -> list[tuple[str, int]]:
        shard = f"{uuid.uuid4().hex}.h5"
        columns = [_columns(item) for item in items]
        starts = [0, *accumulate(len(item.cloud) for item in items[:-1])]
        with written_whole(self._folder / shard) as partial, h5py.File(partial, "w") as file:
            file.attrs["fields"] = json.dumps(list(items[0].cloud.fields))
            for name in columns[0]:
                file[name] = columns[0][name] if len(items) == 1 else np.concatenate([each[name] for each in columns])
            for item, start in zip(items, starts, strict=True):
                if item.mesh:
                    file[f"meshes/{start}/vertices"] = item.mesh.vertices
                    file[f"meshes/{start}/faces"] = item.mesh.faces
                for name, values in item.arrays.items():
                    file[f"arrays/{start}/{name}"] = values
        return [(shard, start) for start in starts]

    def write_files(self, files: Sequence[bytes]) -> list[tuple[str, int]]:
        """Store photos end to end in one shard, and return it with each one's first byte."""
        shard = f"{uuid.uuid4().hex}.h5"
        if files:
            with written_whole(self._folder / shard) as partial, h5py.File(partial, "w") as file:
                file.attrs["fields"] = "[]"
                file["files"] = np.frombuffer(b"".join(files), np.uint8)
        return [(shard, start) for start in accumulate(map(len, files), initial=0)][:-1]

    def file(self, item: Item, length: int) -> bytes:
        with self._reading(item) as (_, columns, _):
            return columns["files"][item.start : item.start + length].tobytes()

    def arrays(self, item: Item, names: Iterable[str] | None = None) -> dict[str, np.ndarray]:
        """Those of `NewItem.arrays`, or just the named ones."""
        with self._reading(item) as (file, _, _):
            group = file.get(f"arrays/{item.start}", {})
            return {name: group[name][()] for name in (group if names is None else names)}

    def cloud(self, item: Item, with_fields: bool) -> Cloud:
        rows = slice(item.start, item.start + item.points)
        with self._reading(item) as (_, columns, field_names):
            names = field_names if with_fields else []
            return Cloud(
                columns["points"][rows],
                columns["colours"][rows] if "colours" in columns else None,
                {name: columns[f"field{number}"][rows] for number, name in enumerate(names)},
            )

    def segments(self, item: Item) -> np.ndarray:
        with self._reading(item) as (_, columns, _):
            return columns["segments"][item.start : item.start + item.points]

    def mesh(self, item: Item) -> Mesh:
        with self._reading(item) as (file, _, _):
            group = file[f"meshes/{item.start}"]
            return Mesh(group["vertices"][:], group["faces"][:])

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][0].close()

    @contextmanager
    def _reading(self, item: Item) -> Iterator[tuple[h5py.File, dict[str, h5py.Dataset], list[str]]]:
        path = self._folder / Path(item.shard).name
        try:
            if item.shard not in self._open:
                file = h5py.File(path, "r", locking=False)
                columns = {name: file[name] for name in file if name not in ("meshes", "arrays")}
                self._open[item.shard] = file, columns, json.loads(file.attrs["fields"])
                if len(self._open) > _OPEN_FILES:
                    self._open.popitem(last=False)[1][0].close()
            self._open.move_to_end(item.shard)
            yield self._open[item.shard]
        except (OSError, KeyError) as error:
            raise ProjectError(
                f"'{item.name}' cannot be read: {path} is missing or damaged. Restore it from a backup."
            ) from error
