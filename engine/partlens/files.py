"""Where the user's files go, and writing so that a crash leaves either the old file or the whole new one."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def user_folder() -> Path:
    """Where the window keeps its settings and the demo."""
    return platformdirs.user_data_path("Partlens", appauthor=False)


def files_under(sources: Iterable[Path]) -> Iterator[Path]:
    """The files that are named, and those in the folders. Hidden ones, projects and linked folders are passed over."""
    for source in sources:
        if not source.is_dir():
            yield source
        for place, folders, files in os.walk(source):
            if "project.sqlite" in files:
                folders.clear()
                continue
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
            yield from (Path(place, name) for name in sorted(files) if not name.startswith("."))


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`, and move it into place once it is written and synced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
        if os.name == "posix":  # the rename is durable only once the folder is synced
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    finally:
        partial.unlink(missing_ok=True)
