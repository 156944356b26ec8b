"""Putting a COLMAP model into a project."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from partlens.exchange.naming import safe_name
from partlens.files import scratch_for
from partlens.formats.colmap import Model
from partlens.landmarks.cameras import Cameras
from partlens.landmarks.reconstruction import Observations, add_reconstruction, reconstructions_in
from partlens.project import Item, Project


@contextmanager
def work_folder(project: Project) -> Iterator[Path]:
    """A temporary folder inside the project, so that even a killed job leaves nothing for long."""
    with scratch_for(project.root, inside=True) as folder:
        folder.mkdir()
        yield folder


def store_model(project: Project, model: Model, landmark: str, photos: Sequence[Item], source: Path) -> Item | None:
    """The new reconstruction, or None if the landmark has it already. It is named for the landmark."""
    geometry = model.cloud.geometry_hash()
    if any((each.item.geometry, each.landmark) == (geometry, landmark) for each in reconstructions_in(project, True)):
        return None
    taken = {name.casefold() for (name,) in project.database.execute("SELECT name FROM items")}
    own = [] if source.name.isdigit() or source.name in ("", "sparse", landmark) else [f"{landmark}_{source.name}"]
    names = map(safe_name, chain(own, [landmark], (f"{landmark}_{number}" for number in count(2))))
    name = next(name for name in names if name.casefold() not in taken)
    cameras, observations = Cameras.of(model.cameras), Observations(*model.observations)
    place = str(source).encode(errors="replace").decode()
    return add_reconstruction(project, name, landmark, model.cloud, cameras, photos, observations, place)
