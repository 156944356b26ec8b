"""Imported arrays, in HDF5 files that are written once and never changed."""

import json
import uuid
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

from partlens.cloud import Cloud, Mesh
from partlens.errors import ProjectError
from partlens.files import written_whole
from partlens.project.records import Item, NewItem

_OPEN_FILES = 32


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
        """Store the items' arrays, and return each one's shard and first row."""
        columns = [_columns(item) for item in items]
        alike = defaultdict(list)
        for index, item in enumerate(items):
            layout = tuple((name, values.dtype, values.shape[1:]) for name, values in columns[index].items())
            alike[layout, tuple(item.cloud.fields)].append(index)

        places = {}
        for (_, field_names), indices in alike.items():
            shard = f"{uuid.uuid4().hex}.h5"
            with written_whole(self._folder / shard) as partial, h5py.File(partial, "w") as file:
                file.attrs["fields"] = json.dumps(field_names)
                for name in columns[indices[0]]:
                    arrays = [columns[index][name] for index in indices]
                    file[name] = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
                start = 0
                for index in indices:
                    if mesh := items[index].mesh:
                        file[f"meshes/{start}/vertices"] = mesh.vertices
                        file[f"meshes/{start}/faces"] = mesh.faces
                    places[index] = shard, start
                    start += len(items[index].cloud)
        return [places[index] for index in range(len(items))]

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
                columns = {name: file[name] for name in file if name != "meshes"}
                self._open[item.shard] = file, columns, json.loads(file.attrs["fields"])
                if len(self._open) > _OPEN_FILES:
                    self._open.popitem(last=False)[1][0].close()
            self._open.move_to_end(item.shard)
            yield self._open[item.shard]
        except (OSError, KeyError) as error:
            raise ProjectError(
                f"The points of '{item.name}' cannot be read: {path} is missing or damaged. Restore it from a backup."
            ) from error
