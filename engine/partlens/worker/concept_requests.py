"""What the window can ask about a landmark project's concepts and its photos' labels."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from partlens.worker.requests import Request

if TYPE_CHECKING:
    from partlens.landmarks.concepts import Candidate  # noqa: F401
    from partlens.landmarks.review import Doubt  # noqa: F401


@dataclass(frozen=True)
class MineConcepts(Request["list[Candidate]"]):
    pass


@dataclass(frozen=True)
class RankPhotos(Request["list[Doubt]"]):
    """Rank the photos by how far their labels disagree with their neighbours' in 3D."""
