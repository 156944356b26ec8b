"""Answers each request by calling the same functions as the command line.

Handlers import what they need when they run, so that a job without torch does not wait for it.
"""

from typing import Any

from partlens.kinds import KINDS, kind_for, kind_of
from partlens.progress import Progress
from partlens.project import Project
from partlens.worker import concept_handlers, landmark_handlers, model_handlers, photo_handlers, requests, site_handlers  # noqa: F401 (it registers its own)
from partlens.worker.dispatch import handle


@handle.register
def _preview_import(request: requests.PreviewImport, progress: Progress) -> Any:
    with Project(request.project) as opened:
        project = None if request.afresh else opened
        kind = KINDS[kind_for(project, request.sources, request.options)]
        return kind.preview(project, request.sources, request.options, progress)


@handle.register
def _import(request: requests.Import, progress: Progress) -> Any:
    with Project(request.project) as project:
        project.become(kind_for(project, request.sources, request.options))
        return kind_of(project).import_sources(project, request.sources, request.options, progress)


@handle.register
def _map_parts(request: requests.MapParts, progress: Progress) -> Any:
    from partlens.shapes.mapping import map_parts

    with Project(request.project) as project:
        items = None if request.items is None else list(map(project.item, request.items))
        return map_parts(project, items, progress).summary


@handle.register
def _build(request: requests.Build, progress: Progress) -> Any:
    from partlens.models.captioner import load_captioner
    from partlens.shapes.build import build

    with Project(request.project) as project:
        return build(project, request.options, progress, load_captioner=load_captioner)


@handle.register
def _export(request: requests.Export, progress: Progress) -> Any:
    from partlens.exchange.exporting import FileInTheWay

    with Project(request.project) as project:
        try:
            return kind_of(project).export(
                project, request.out, request.format, request.overwrite, progress, request.suggestions
            )
        except FileInTheWay:
            return None


@handle.register
def _rank_segments(request: requests.RankSegments, progress: Progress) -> Any:
    from partlens.shapes.review import rank_segments

    with Project(request.project) as project:
        return rank_segments(project, progress)


@handle.register
def _back_up(request: requests.BackUp, progress: Progress) -> Any:
    from partlens.project.copies import back_up

    with Project(request.project) as project:
        return back_up(project, request.folder, progress)


@handle.register
def _cut_batch(request: requests.CutBatch, progress: Progress) -> Any:
    from partlens.project.copies import cut_batch

    with Project(request.project) as project:
        return cut_batch(project, list(map(project.item, request.items)), request.folder, progress)


@handle.register
def _export_edits(request: requests.ExportEdits, progress: Progress) -> Any:
    from partlens.exchange.team_export import export_edits

    with Project(request.project) as project:
        return export_edits(project, request.out, overwrite=True, progress=progress)


@handle.register
def _merge_edits(request: requests.MergeEdits, progress: Progress) -> Any:
    from partlens.exchange.team_merge import merge_edits

    with Project(request.project, request.author) as project:
        return merge_edits(project, request.files, progress)
