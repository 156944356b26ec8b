"""What an engine keeps loaded between requests."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from partlens.kinds import KINDS
from partlens.project import Project

project_at = lru_cache(maxsize=1)(Project)


def finder_of(root: Path) -> Any:
    """The project's `Finder`, with whatever more its kind's has."""
    return _finder(root, project_at(root).kind)


@lru_cache(maxsize=1)
def _finder(root: Path, kind: str) -> Any:
    return KINDS[kind].finder(project_at(root))
