"""Suggesting a part for each unlabelled segment, from the templates and from the project's own labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from partlens.progress import Progress, Update, silent
from partlens.project import Item, Project, Suggestion
from partlens.shapes.learners import blended, example_rows, forest_chances, train_network
from partlens.shapes.survey import Survey, by_category, survey
from partlens.shapes.templates import fallback_columns, template_chances

UNSURE = 0.7
"""A suggestion with less confidence than this is worth a look."""

_HALFWAY = 8
_EXAMPLES_FOR_A_NETWORK = 1000
_SHAPES_THAT_SHOW_A_HABIT = 3


@dataclass
class MapReport:
    items: int = 0
    segments: int = 0
    unsure: int = 0  # of the segments
    parts: dict[str, int] = field(default_factory=dict)  # segments by part id
    learned_from: int = 0  # labelled shapes
    needs_examples: list[str] = field(default_factory=list)  # categories with neither templates nor labels

    @property
    def summary(self) -> str:
        sentences = []
        if self.segments:
            basis = f"{self.learned_from:,} labelled shapes" if self.learned_from else "the templates"
            sentences.append(
                f"Suggested parts for {self.segments:,} segments of {self.items:,} shapes, from {basis}."
                f" {self.unsure:,} are unsure."
            )
        sentences += [
            f"The category '{category}' has no templates: label a few of its shapes, then map again."
            for category in self.needs_examples
        ]
        return " ".join(sentences) or "No segment needs a suggestion."


def map_parts(project: Project, items: Sequence[Item] | None = None, progress: Progress = silent) -> MapReport:
    """Suggest parts for `items`, or for all. Labels, and suggestions that a group's name gave, stay as they are."""
    segments = project.all_segments()
    named = set(project.database.execute("SELECT item, segment FROM suggestions WHERE source = 'name'"))
    asked = segments.keys() if items is None else {item.id for item in items}
    wanted = {
        (item, each.id)
        for item in asked
        for each in segments[item]
        if each.status is None or (each.status == "suggested" and (item, each.id) not in named)
    }
    waiting = {item for item, _ in wanted}
    report, suggestions = MapReport(), []
    for category, members in by_category(project.items()).items():
        if not any(item.id in waiting for item in members):
            continue
        labelled = {item.id for item in members if any(each.label for each in segments[item.id])}
        table = survey(
            project, [item for item in members if item.id in waiting or item.id in labelled], segments, progress
        )
        if not labelled and not any(part.template for part in table.parts):
            report.needs_examples.append(category)
            continue
        progress(Update("Naming segments"))
        keys = list(zip(table.item.tolist(), table.segment.tolist(), strict=True))
        rows = [row for row, key in enumerate(keys) if key in wanted]
        source = "labels" if labelled else "templates"
        suggestions += [
            Suggestion(*keys[row], table.parts[chances.argmax()].id, round(float(chances.max()), 4), source)
            for row, chances in zip(rows, part_chances(table, rows), strict=True)
            if chances.any()
        ]
        report.learned_from += len(labelled)
    progress(Update("Naming segments", 1, 1))
    if suggestions:
        project.suggest(suggestions)
    report.items, report.segments = len({each.item for each in suggestions}), len(suggestions)
    report.unsure = sum(each.confidence < UNSURE for each in suggestions)
    report.parts = dict(Counter(each.part for each in suggestions))
    return report


def part_chances(table: Survey, rows: Sequence[int] | np.ndarray) -> np.ndarray:
    """(len(rows), P): how likely each of these segments is each part, given every label in the table."""
    templates = adapted_templates(table)
    labelled = table.label >= 0
    if not labelled.any() or not len(rows):
        return templates[rows]
    inputs = np.hstack([table.values, templates], dtype=np.float32)
    examples, count = example_rows(labelled, table.confirmed), len(table.parts)
    trees = 200 if len(examples) < _EXAMPLES_FOR_A_NETWORK else 60
    learned = forest_chances(inputs[examples], table.label[examples], count, inputs[rows], trees)
    if len(examples) >= _EXAMPLES_FOR_A_NETWORK:
        network = train_network(inputs[examples], table.label[examples], count, min(len(examples) // 5, 3000), 0.02)
        learned = (learned + network.chances(inputs[rows])) / 2
    return blended(templates[rows], learned, shapes_with_part(table, labelled), _HALFWAY)


def adapted_templates(table: Survey) -> np.ndarray:
    """The templates' chances, where a part that the labels plainly never use gives way to its fallback."""
    chances = template_chances(table.parts, table.values)
    for part, fallback in fallback_columns(table.parts).items():
        passed_over = (table.label == fallback) & (chances[:, part] > 0.5)
        if part not in table.label and len(np.unique(table.item[passed_over])) >= _SHAPES_THAT_SHOW_A_HABIT:
            chances[:, fallback] += chances[:, part]
            chances[:, part] = 0
    return chances


def shapes_with_part(table: Survey, among: np.ndarray) -> np.ndarray:
    """(P,): how many shapes have each part as the label of one of these segments."""
    return np.array([len(np.unique(table.item[among & (table.label == part)])) for part in range(len(table.parts))])
