"""Answers the requests about the concepts of points and pixels."""

from typing import Any

from partlens.progress import Progress
from partlens.project import Project
from partlens.worker import landmark_requests
from partlens.worker.dispatch import handle


@handle.register
def _lift_points(request: landmark_requests.LiftPoints, progress: Progress) -> Any:
    from partlens.landmarks.lifting import lift_points

    with Project(request.project) as project:
        return lift_points(project, project.item(request.item), progress)


@handle.register
def _segment_photo(request: landmark_requests.SegmentPhoto, progress: Progress) -> Any:
    from partlens.landmarks.lifting import segment_photo

    with Project(request.project) as project:
        return segment_photo(project, project.item(request.item), progress)
