"""What differs between shapes, landmarks and photos, behind one interface."""

from collections.abc import Sequence
from pathlib import Path

from partlens.errors import InputError
from partlens.exchange.options import ImportOptions
from partlens.kinds.base import Kind
from partlens.kinds.landmarks import Landmarks
from partlens.kinds.photos import Photos
from partlens.kinds.shapes import Shapes
from partlens.project import Project

# In the order of recognition: a reconstruction comes with photos and often a PLY, and a mesh with textures.
KINDS: dict[str, Kind] = {"landmarks": Landmarks(), "shapes": Shapes(), "photos": Photos()}


def kind_of(project: Project) -> Kind:
    return KINDS[project.kind]


def kind_for(project: Project | None, sources: Sequence[Path], options: ImportOptions) -> str:
    """The kind that an import goes in as. A project that has items keeps its own, and else the sources decide."""
    if project and not project.is_empty:
        if options.kind not in (None, project.kind):
            raise InputError(f"{project.root} holds {project.kind}. Import the {options.kind} into a new project.")
        return project.kind
    if options.kind:
        return options.kind
    if project and project.kind != "shapes":  # every project starts as one of shapes, unless told
        return project.kind
    return next((name for name, kind in KINDS.items() if kind.recognises(sources)), "shapes")
