"""Answers the requests of `site_requests`."""

from typing import Any

from partlens.progress import Progress
from partlens.project import Project
from partlens.worker import site_requests
from partlens.worker.dispatch import handle


@handle.register
def _import_commons(request: site_requests.ImportCommons, progress: Progress) -> Any:
    from partlens.landmarks.commons import import_commons

    with Project(request.project) as project:
        return import_commons(project, request.category, request.options, progress)


@handle.register
def _reconstruct(request: site_requests.Reconstruct, progress: Progress) -> Any:
    from partlens.landmarks.reconstructing import reconstruct

    with Project(request.project) as project:
        return reconstruct(project, request.landmark, progress).summary()
