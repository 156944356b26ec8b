"""Answers the requests that concern concepts."""

from typing import Any

from partlens.progress import Progress
from partlens.project import Project
from partlens.worker.concept_requests import MineConcepts, RankPhotos
from partlens.worker.dispatch import handle


@handle.register
def _mine(request: MineConcepts, progress: Progress) -> Any:
    from partlens.landmarks.mining import mine

    with Project(request.project) as project:
        return mine(project, progress)


@handle.register
def _rank_photos(request: RankPhotos, progress: Progress) -> Any:
    from partlens.landmarks.review import rank_photos

    with Project(request.project) as project:
        return rank_photos(project, progress)
