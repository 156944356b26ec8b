"""Colours, renders and describes the items whose views or description are missing or stale."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from partlens.errors import ModelError
from partlens.progress import Progress, Update, silent, track
from partlens.project import Item, Project, StoredDescription
from partlens.shapes.built import (
    VIEWS,
    BuildOptions,
    Inputs,
    Stored,
    current_png,
    save_options,
    saved_options,
    views_entry,
)
from partlens.shapes.describe import Description, measure, put_in_words
from partlens.shapes.describe_vision import Captioner, read_views
from partlens.shapes.palettes import paint
from partlens.shapes.views import render_views

MEASURING_DESCRIBER = "Partlens measurements"
_PIXELS_A_SAVE = 32 * 3 * 224 * 224


@dataclass
class BuildReport:
    items: int = 0
    rendered: int = 0
    described: int = 0
    unlabelled: int = 0  # items with no named part, and so with no sentences
    dropped: int = 0  # a vision-language model's sentences that the measurements contradict


def build(
    project: Project,
    options: BuildOptions | None = None,
    progress: Progress = silent,
    items: Sequence[Item] | None = None,
    load_captioner: Callable[[str], Captioner] | None = None,
) -> BuildReport:
    """Bring all items, or some, up to date. Work is saved as it goes, so a stopped build resumes.

    Without `options`, those of the last build apply. `options.captioner` needs
    `partlens.models.captioner.load_captioner`, which is passed in so that this module never imports torch.
    """
    options = options or saved_options(project)
    items = project.items() if items is None else items
    report = BuildReport(items=len(items))
    to_render, to_describe = set(), set()
    for item in track(items, "Looking for changes", progress):
        inputs, row = Inputs.of(project, item, options), project.stored_description(item)
        report.unlabelled += int(inputs.point_parts.max() < 0)
        if not current_png(project, inputs):
            to_render.add(item.id)
        if not row or row.inputs != inputs.description_key:
            to_describe.add(item.id)

    ask = None
    if options.captioner and to_describe:
        if load_captioner is None:
            raise ModelError(f"Describing with {options.captioner} needs build's `load_captioner` argument.")
        progress(Update(f"Loading {options.captioner}"))
        ask = _remembering(project, options.captioner, load_captioner(options.captioner))
    save_options(project, options)  # only now, so that a model that cannot load changes nothing

    views: dict[str, bytes] = {}
    described: list[tuple[Inputs, Description]] = []
    batch = 1 if ask else max(1, _PIXELS_A_SAVE // (len(options.cameras) * options.size**2))
    pending = [item for item in items if item.id in to_render or item.id in to_describe]
    try:
        for done, item in enumerate(track(pending, "Rendering and describing", progress), 1):
            inputs, cloud = Inputs.of(project, item, options), project.cloud(item)
            points = cloud.upright(inputs.item.orientation)
            if item.id in to_render:
                colours = (
                    cloud.colours if inputs.part_colours is None else paint(inputs.point_parts, inputs.part_colours)
                )
                views[str(item.id)] = views_entry(inputs, render_views(points, colours, options.cameras, options.size))
            if item.id in to_describe:
                described.append((inputs, _describe(inputs, points, cloud.colours, ask)))
                report.dropped += len(described[-1][1].dropped)
            if done % batch == 0:
                _save(project, views, described)
    finally:
        _save(project, views, described)
    report.rendered, report.described = len(to_render), len(to_describe)
    return report


def _describe(inputs: Inputs, points: np.ndarray, colours: np.ndarray | None, ask: Captioner | None) -> Description:
    description = measure(inputs.item.category, points, colours, inputs.point_parts, inputs.parts)
    if ask:
        read_views(description, points, colours, inputs.point_parts, inputs.parts, inputs.options.cameras, ask)
    for record in description.parts:
        record.seeded_colour = inputs.seeded_names.get(record.part)
    put_in_words(description, inputs.parts)
    return description


def _save(project: Project, views: dict[str, bytes], described: list[tuple[Inputs, Description]]) -> None:
    """Store the finished work and empty both collections."""
    project.cache.put(VIEWS, views)
    if described:
        with project.database.transaction():  # so that no caption is deleted between the look and the write
            project.store_descriptions([_row(project, *each) for each in described])
    views.clear()
    described.clear()


def _row(project: Project, inputs: Inputs, description: Description) -> tuple[StoredDescription, list[str]]:
    """The description to store, and those of its sentences that no person has deleted or rewritten before."""
    declined: set[str] = set()
    if last := project.stored_description(inputs.item):
        earlier = Stored.model_validate_json(last.record)
        kept = {caption.text for caption in project.captions(inputs.item)}
        declined = {*earlier.declined, *earlier.description.sentences} - kept
    record = Stored(facts_key=inputs.facts_key, description=description, declined=sorted(declined))
    model = inputs.options.captioner or MEASURING_DESCRIBER
    row = StoredDescription(
        inputs.item.id, inputs.description_key, model, record.model_dump_json(exclude_defaults=True)
    )
    return row, [sentence for sentence in description.sentences if sentence not in declined]


def _remembering(project: Project, model: str, ask: Captioner) -> Captioner:
    """After a label changes the pictures mostly stay the same, so the model is asked only what is new."""

    def remembered(picture: np.ndarray, question: str) -> str:
        kind, key = f"answers/{model}", hashlib.sha256(picture.tobytes() + question.encode()).hexdigest()
        answer = project.cache.get(kind, key)
        if answer is None:
            answer = ask(picture, question).encode()
            project.cache.put(kind, {key: answer})
        return answer.decode()

    return remembered
