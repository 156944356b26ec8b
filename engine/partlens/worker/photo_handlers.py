"""Answers the requests about photos."""

from typing import Any

from partlens.progress import Progress
from partlens.project import Project
from partlens.worker import photo_requests
from partlens.worker.dispatch import handle
from partlens.worker.kept import finder_of, project_at


@handle.register
def _locate_words(request: photo_requests.LocateWords, progress: Progress) -> Any:
    from partlens.photos.inspection import locate_words

    embedder = finder_of(request.project).current_embedder(progress)
    return locate_words(embedder, project_at(request.project).item(request.item), request.text)


@handle.register
def _mask_pair(request: photo_requests.MaskPair, progress: Progress) -> Any:
    from partlens.photos.inspection import mask_pair

    embedder = finder_of(request.project).current_embedder(progress)
    return mask_pair(embedder, project_at(request.project).item(request.item), request.text, request.seed)


@handle.register
def _rank_captions(request: photo_requests.RankCaptions, progress: Progress) -> Any:
    from partlens.photos.review import rank_captions

    with Project(request.project) as project:
        return rank_captions(project, progress, request.count)
