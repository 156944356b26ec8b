"""What every reader gives back, whatever the format."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from partlens.cloud import UP_AXES, Cloud, Mesh, Orientation
from partlens.errors import InputError, PartlensError

MAX_POINTS = 200_000_000
MESH_POINTS = 10_000
_FARTHEST = 1e100  # beyond this, squared distances overflow


@dataclass(frozen=True, eq=False)
class Shape:
    """A cloud with all that its file says about it. Parts go by name here, since no project is involved yet."""

    cloud: Cloud
    segments: np.ndarray | None = None  # (N,) int32
    labels: np.ndarray | None = None  # (N,) int32, negative for none
    label_names: Mapping[int, str] = field(default_factory=dict)  # label → part
    segment_names: Mapping[int, str] = field(default_factory=dict)  # such as a mesh's groups
    segment_parts: Mapping[int, str] = field(default_factory=dict)  # for files that label whole segments
    suggested: Collection[int] = ()  # the segments whose part was only a suggestion
    captions: Sequence[tuple[str, str | None]] = ()  # text, and the model that wrote it
    mesh: Mesh | None = None
    pieces: np.ndarray | None = None  # (N,) the connected pieces of a mesh, unless someone has segmented it
    category: str | None = None
    split: str | None = None
    up: str | None = None  # where the format fixes it
    turns: int | None = None
    name: str | None = None  # a second name, by which captions may know it
    warnings: Sequence[str] = ()

    @property
    def orientation(self) -> Orientation:
        return Orientation(self.up or "y", self.turns or 0)


class Entry(NamedTuple):
    """A shape that has been found but not read yet."""

    name: str
    path: Path
    layout: str  # the format or data set, in words
    reader: Callable[..., Shape]
    category: str | None = None
    aligned: bool = False  # it faces the same way as the other shapes of its folder
    is_table: bool = False  # its file is a plain table, which `reader` also takes ready parsed

    def read(self, table: np.ndarray | None = None) -> Shape:
        """Whatever is wrong with the file, the error is an `InputError`."""
        with refusing(self.layout):
            shape = _with_plain_texts(self.reader() if table is None else self.reader(table=table))
        if not shape.cloud.valid.any():
            raise InputError("It holds no points.")
        if abs(shape.cloud.bounds).max() > _FARTHEST:
            raise InputError(f"It is damaged: a point lies {abs(shape.cloud.bounds).max():.0e} from the origin.")
        if shape.up not in (None, *UP_AXES) or shape.split not in (None, "train", "val", "test"):
            raise InputError(f"Its up axis ({shape.up}) or its split ({shape.split}) is not one that Partlens knows.")
        return shape


@contextmanager
def refusing(layout: str) -> Iterator[None]:
    """Other people's parsers raise anything at a damaged file, even a Rust panic. It all becomes an `InputError`."""
    try:
        yield
    except (PartlensError, KeyboardInterrupt, SystemExit):
        raise
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror or error}.") from error
    except MemoryError as error:
        raise InputError("It does not fit into this computer's memory.") from error
    except BaseException as error:
        raise InputError(f"It is damaged, or not {layout}: {type(error).__name__}: {error}") from error


def _with_plain_texts(shape: Shape) -> Shape:
    """JSON can hold anything where a name belongs, even half of a character."""

    def text(value: object) -> str:
        return str(value).encode(errors="replace").decode().replace("\0", " ")

    def texts(names: Mapping[int, str]) -> dict[int, str]:
        return {int(number): text(name) for number, name in names.items()}

    return replace(
        shape,
        label_names=texts(shape.label_names),
        segment_names=texts(shape.segment_names),
        segment_parts=texts(shape.segment_parts),
        captions=[(text(caption), text(model) if model else None) for caption, model in shape.captions],
        category=text(shape.category) if shape.category else None,
        name=text(shape.name) if shape.name else None,
        turns=None if shape.turns is None else int(shape.turns) % 4,
    )


@dataclass(frozen=True)
class ReadOptions:
    level: int = 1  # of PartNet's hierarchy
    mesh_points: int = MESH_POINTS
    root: Path = Path()  # files that a file names must lie in this folder
    companions: Mapping[str, Path] = field(default_factory=dict)  # the import's other files, by name


def check_count(points: int) -> None:
    """Refuse a file by what its header promises, before any memory is set aside."""
    if points > MAX_POINTS:
        raise InputError(f"It claims {points:,} points, and the limit is {MAX_POINTS:,} a file.")


def check_length(promised: int, found: int) -> None:
    if found < promised:
        raise InputError(f"It is cut short: it promises {promised:,} points but holds {found:,}.")


def named_file(name: str, beside: Path, root: Path) -> Path | None:
    """The file that the file `beside` names, unless it is missing or outside `root`.

    Exporters write their own machine's paths and letter case, so the bare name is also tried nearby.
    """
    written = PureWindowsPath(name.strip().strip('"'))
    places = [] if written.anchor else [beside.parent / written.as_posix()]
    folders = (beside.parent / name for name in ("", written.parent.name, "textures"))
    nearby = (path for folder in folders if folder.is_dir() for path in folder.iterdir())
    namesakes = (path for path in nearby if path.name.casefold() == written.name.casefold())
    return next(
        (path for path in chain(places, namesakes) if path.resolve().is_relative_to(root.resolve()) and path.is_file()),
        None,
    )
