"""Finding wrong labels. Each is judged by classifiers that were trained without it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
from scipy.cluster.vq import vq

from partlens.progress import Progress, silent, track
from partlens.project import Item, Project, Segment
from partlens.shapes.learners import blended, example_rows, forest_chances, train_network
from partlens.shapes.mapping import UNSURE, adapted_templates, shapes_with_part
from partlens.shapes.measures import measure_segments
from partlens.shapes.review_queue import Card, Doubts, ReviewQueue
from partlens.shapes.strays import stray_patches
from partlens.shapes.survey import Survey, by_category, derived, survey

__all__ = ["Card", "ReviewQueue", "rank_segments"]

_PATCHES_KIND = "stray patches 2"  # count up whenever the search for them changes
_FOLDS = 3
_KINDS_OF_A_PART = 12
_PLACE_MEASURES = slice(15)
_HALFWAY = 8
_CREDIBLE = 0.05
_REPLAYED_DECISIONS = 300


def rank_segments(project: Project, progress: Progress = silent) -> ReviewQueue:
    """Rank the imported labels by how likely they are wrong. Confirmed labels are trusted, and learned from."""
    segments = project.all_segments()
    doubts, suggestions = [], []
    patches: list[Card] = []
    for items in by_category(project.items()).values():
        table = survey(project, items, segments, progress)
        strays = list(_patch_cards(project, items, segments, progress))
        _measure_without(project, table, strays)
        chances = held_out_chances(table, progress)
        doubts.append(Doubts(table, chances))
        for row in _telling_decisions(table, chances):
            doubts[-1].vote(row, table.label[row])
        patches += strays
        suggestions += [
            Card(item.id, each.id, None, each.part, 1 - each.confidence, _unsure(each.confidence), "suggestion")
            for item in items
            for each in segments[item.id]
            if each.part and each.confidence is not None and each.confidence < UNSURE
        ]
    return ReviewQueue(doubts, patches, suggestions)


def held_out_chances(table: Survey, progress: Progress = silent) -> np.ndarray:
    """(S, P): each labelled segment's chances, by classifiers that have not seen its label. 0 where none can judge.

    Trees go first, and hold out similar segments together, so that a repeated mistake cannot vouch for itself. A
    network then learns from the labels that they find credible, and also sees how the twin and the neighbours are
    labelled; it holds out whole shapes.
    """
    templates, labelled, count = adapted_templates(table), table.label >= 0, len(table.parts)
    if count < 2 or not (labelled & ~table.confirmed).any():
        return np.zeros_like(templates)
    inputs = np.hstack([table.values, templates], dtype=np.float32)
    shapes = np.maximum(shapes_with_part(table, labelled) - 1, 0)

    trees = templates.copy()
    for judged, examples in _splits(table, _folds_by_look(table), labelled, "Judging labels", progress):
        examples = examples[:16_000]
        trees[judged] = forest_chances(inputs[examples], table.label[examples], count, inputs[judged], 40, leaf=3)
    first = blended(templates, trees, shapes, _HALFWAY)
    if templates.any():
        first = (first + blended(templates, trees, shapes, 1e9)) / 2
    credible = labelled & (table.confirmed | (first[np.arange(len(first)), table.label] > _CREDIBLE))

    around = np.eye(count + 1, count, dtype=np.float32)[np.append(np.where(credible, table.label, -1), -1)[table.links]]
    inputs = np.hstack([inputs, around[:, 0], around[:, 1:].sum(axis=1)])
    network = first.copy()
    by_shape = np.unique(table.item, return_inverse=True)[1] % _FOLDS
    for judged, examples in _splits(table, by_shape, credible, "Comparing with neighbours", progress):
        steps = int(np.clip(len(examples) // 10, 200, 2000))
        network[judged] = train_network(inputs[examples], table.label[examples], count, steps).chances(inputs[judged])
    return 0.9 * blended(templates, network, shapes, _HALFWAY) + 0.1 * first


def _splits(
    table: Survey, folds: np.ndarray, usable: np.ndarray, stage: str, progress: Progress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each fold's labelled rows, and the usable rows of the other folds."""
    for fold in track(range(_FOLDS), stage, progress):
        judged, others = (folds == fold) & (table.label >= 0), (folds != fold) & usable
        if judged.any() and others.any():
            yield judged, example_rows(others, table.confirmed)


def _folds_by_look(table: Survey) -> np.ndarray:
    """Each part's segments are grouped round a few of them, and the groups are dealt out to the folds."""
    folds = np.zeros(len(table.label), int)
    for part in np.unique(table.label[table.label >= 0]):
        looks = table.values[table.label == part, _PLACE_MEASURES]
        groups = vq(looks, np.random.default_rng(0).permutation(looks)[:_KINDS_OF_A_PART])[0]
        folds[table.label == part] = groups % _FOLDS
    return folds


def _telling_decisions(table: Survey, chances: np.ndarray) -> np.ndarray:
    """The confirmed rows that the classifiers expected least, and so have most to learn from."""
    rows = np.flatnonzero(table.confirmed & (table.label >= 0))
    return rows[np.argsort(chances[rows, table.label[rows]], kind="stable")[:_REPLAYED_DECISIONS]]


def _patch_cards(
    project: Project, items: Sequence[Item], segments: Mapping[int, list[Segment]], progress: Progress
) -> Iterator[Card]:
    items = [item for item in items if any(each.status == "imported" for each in segments[item.id])]
    names = {part.id: part.name for part in project.parts(retired=True)}
    found = derived(project, items, _PATCHES_KIND, _patches, "Looking for stray patches", progress)
    for item, patches in zip(items, found, strict=True):
        imported = {each.id: each.label for each in segments[item.id] if each.status == "imported"}
        labels = {each.id: each.label for each in segments[item.id]}
        for segment, host, rows in json.loads(patches):
            given, around = imported.get(segment), labels.get(host)
            if given and around and given != around:
                size = "One point" if len(rows) == 1 else f"{len(rows):,} points"
                text = f"{size} labelled {names[given]}, far from the rest and surrounded by {names[around]}."
                score = 0.5 + 0.45 * len(rows) / (len(rows) + 0.003 * item.points)
                yield Card(item.id, segment, given, around, score, text, "patch", np.array(rows))


def _measure_without(project: Project, table: Survey, patches: Sequence[Card]) -> None:
    """A stray patch stretches its segment across the shape, which would cast doubt on the rest of it."""
    for item_id, cards in groupby(patches, lambda card: card.item):
        item = project.item(item_id)
        points = project.cloud(item).upright(item.orientation)
        points[np.concatenate([card.rows for card in cards if card.rows is not None])] = np.nan
        records = measure_segments(points, project.point_segments(item), item.category)
        rows = np.flatnonzero(table.item == item_id)
        if np.array_equal(records["segment"], table.segment[rows]):  # unless someone has split one meanwhile
            table.values[rows] = records["values"]


def _patches(points: np.ndarray, segments: np.ndarray, category: str) -> bytes:
    return json.dumps(
        [(segment, host, rows.tolist()) for segment, host, rows in stray_patches(points, segments)]
    ).encode()


def _unsure(confidence: float) -> str:
    return f"Nobody has labelled this segment, and the suggestion is only {confidence:.0%} sure."
