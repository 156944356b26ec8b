"""Imported arrays, in HDF5 files that are written once and never changed."""

import hashlib
import json
import re
import time
import uuid
import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path

import h5py
import numpy as np

from partlens.cloud import Cloud, Mesh
from partlens.errors import ProjectError
from partlens.files import publish, scratch_for
from partlens.hdf5_writing import new_hdf5
from partlens.project.records import Item, NewItem

_OPEN_FILES = 32
_OWN_FILE = re.compile(r"[0-9a-f]{32}(?:-([0-9a-f]{8}))?\.h5")  # format 2 adds the file's checksum
_ABANDONED_AFTER = 24 * 3600
_ALWAYS_VERIFIED = 1_000_000  # points; hashing more would hold the window


def content_hash(cloud: Cloud, geometry: str) -> str:
    """Identifies the positions, whose hash is `geometry`, together with the colours."""
    content = hashlib.sha256(geometry.encode())
    if cloud.colours is not None:
        content.update(np.ascontiguousarray(cloud.colours).data)
    return content.hexdigest()[:32]


def is_intact(path: Path) -> bool:
    """Whether a shard is there, and has the checksum that its name gives, if that gives one."""
    name = _OWN_FILE.fullmatch(path.name)
    return path.is_file() and (not name or not name[1] or name[1] == _checksum(path))


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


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
        """Delete whole shards that killed imports never used, once no running import can still be about to."""
        for path in self._folder.glob("*"):
            if path.name not in in_use and _OWN_FILE.fullmatch(path.name):
                with suppress(FileNotFoundError):  # another import has just deleted it
                    if time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
                        path.unlink()

    def _write_shard(self, items: Sequence[NewItem]) -> list[tuple[str, int]]:
        columns = [_columns(item) for item in items]
        starts = [0, *accumulate(len(item.cloud) for item in items[:-1])]

        def fill(file: h5py.File) -> None:
            for name in columns[0]:
                file[name] = columns[0][name] if len(items) == 1 else np.concatenate([each[name] for each in columns])
            for item, start in zip(items, starts, strict=True):
                if item.mesh:
                    file[f"meshes/{start}/vertices"] = item.mesh.vertices
                    file[f"meshes/{start}/faces"] = item.mesh.faces
                for name, values in item.arrays.items():
                    file[f"arrays/{start}/{name}"] = values

        shard = self._new_shard(list(items[0].cloud.fields), fill)
        return [(shard, start) for start in starts]

    def write_files(self, files: Sequence[bytes]) -> list[tuple[str, int]]:
        """Store photos end to end in one shard, and return it with each one's first byte."""
        if not files:
            return []
        shard = self._new_shard([], lambda file: file.update(files=np.frombuffer(b"".join(files), np.uint8)))
        return [(shard, start) for start in accumulate(map(len, files), initial=0)][:-1]

    def _new_shard(self, fields: list[str], fill: Callable[[h5py.File], None]) -> str:
        with scratch_for(self._folder, inside=True) as partial:
            with new_hdf5(partial) as (file, _):
                file["fields"] = np.bytes_(json.dumps(fields))  # damage to a text of free length can hang HDF5
                fill(file)
            shard = f"{uuid.uuid4().hex}-{_checksum(partial)}.h5"
            publish(partial, self._folder / shard)
        return shard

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
            cloud = Cloud(
                columns["points"][rows],
                columns["colours"][rows] if "colours" in columns else None,
                {name: columns[f"field{number}"][rows] for number, name in enumerate(names)},
            )
            is_verified = with_fields or item.points <= _ALWAYS_VERIFIED  # exports and copies take the fields
            if is_verified and content_hash(cloud, cloud.geometry_hash()) != item.content:
                raise ValueError("The points or colours are not those that were imported.")
            return cloud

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
                fields = columns["fields"][()] if "fields" in columns else file.attrs["fields"]  # as in format 1
                self._open[item.shard] = file, columns, json.loads(fields)
                if len(self._open) > _OPEN_FILES:
                    self._open.popitem(last=False)[1][0].close()
            self._open.move_to_end(item.shard)
            yield self._open[item.shard]
        except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:  # HDF5's faults take many forms
            raise ProjectError(
                f"'{item.name}' cannot be read: {path} is missing or damaged. Restore it from a backup, or run "
                "'partlens check' to see what it holds."
            ) from error
