"""Suggesting a part for each unlabelled segment, from the templates and from the project's own labels."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from partlens.progress import Progress, Update, silent, track
from partlens.project import Item, Part, Project, Suggestion
from partlens.shapes.learners import blended, boosted_chances, example_rows, forest_chances, train_network
from partlens.shapes.measures import COLUMN
from partlens.shapes.survey import Survey, by_category, survey
from partlens.shapes.templates import fallback_columns, template_chances

UNSURE = 0.7
"""A suggestion with less confidence than this is worth a look."""

SecondOpinion = Callable[[Item, Sequence[Part]], Mapping[int, np.ndarray]]
"""A trained model's (P,) chances for each segment of an item; none if it does not know the category."""

_HALFWAY = 8
_SPECK = 0.01  # of a shape's points
_TOLD_TO_NEIGHBOURS = [
    COLUMN[name] for name in ("bottom_rise", "top_rise", "front", "rear", "side", "share", "runs_up", "footprint")
]
_MANY_EXAMPLES = 1000
_SHAPES_THAT_SHOW_A_HABIT = 3


@dataclass
class MapReport:
    items: int = 0
    segments: int = 0
    unsure: int = 0  # of the segments
    parts: dict[str, int] = field(default_factory=dict)  # segments by part id
    learned_from: int = 0  # labelled shapes
    with_model: bool = False  # whether a trained model had a say
    needs_examples: list[str] = field(default_factory=list)  # categories with neither templates nor labels

    @property
    def summary(self) -> str:
        sentences = []
        if self.segments:
            basis = f"{self.learned_from:,} labelled shapes" if self.learned_from else "the templates"
            basis += " and the trained model" * self.with_model
            sentences.append(
                f"Suggested parts for {self.segments:,} segments of {self.items:,} shapes, from {basis}."
                f" {self.unsure:,} are unsure."
            )
        sentences += [
            f"The category '{category}' has no templates. Give its shapes the category chair or table,"
            " or label a few of them with your own parts. Then map again."
            for category in self.needs_examples
        ]
        return " ".join(sentences) or "No segment needs a suggestion."


def map_parts(
    project: Project,
    items: Sequence[Item] | None = None,
    progress: Progress = silent,
    second_opinion: SecondOpinion | None = None,
) -> MapReport:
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
        progress(Update("Naming segments"))
        keys = list(zip(table.item.tolist(), table.segment.tolist(), strict=True))
        rows = [row for row, key in enumerate(keys) if key in wanted]
        chances = dict(zip((keys[row] for row in rows), part_chances(table, rows), strict=True))
        sources = dict.fromkeys(chances, "labels" if labelled else "templates")
        if second_opinion:
            for item in track([item for item in members if item.id in waiting], "Asking the model", progress):
                for segment, opinion in second_opinion(item, table.parts).items():
                    if (key := (item.id, segment)) in chances:
                        chances[key] = (chances[key] + opinion) / (1 + chances[key].any())
                        sources[key], report.with_model = "model", True
        found = [
            Suggestion(*key, table.parts[each.argmax()].id, round(float(each.max()), 4), sources[key])
            for key, each in chances.items()
            if each.any()
        ]
        if chances and not found:
            report.needs_examples.append(category)
        suggestions += found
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
    templates = _without_specks(table, adapted_templates(table))
    labelled = table.label >= 0
    if not labelled.any() or not len(rows):
        return templates[rows]
    examples, count = example_rows(labelled, table.confirmed), len(table.parts)
    inputs, labels = np.hstack([table.values, templates], dtype=np.float32), table.label[examples]
    if len(examples) < _MANY_EXAMPLES or not np.ptp(labels):
        learned = forest_chances(inputs[examples], labels, count, inputs[rows], 200)
    else:
        inputs = np.hstack([inputs, _surroundings(table, templates)], dtype=np.float32)
        known, asked = inputs[examples], inputs[rows]
        network = train_network(known, labels, count, min(len(examples) // 5, 3000), 0.02)
        trees = forest_chances(known, labels, count, asked, 60) + boosted_chances(known, labels, count, asked)
        learned = (trees + network.chances(asked)) / 3
    return blended(templates[rows], learned, shapes_with_part(table, labelled), _HALFWAY)


def _part_shares(table: Survey, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(S, P) each: the share of its shape's points that each segment gives to each part, and that the shape does."""
    own = chances * 10 ** table.values[:, [COLUMN["share"]]]
    shapes = np.unique(table.item, return_inverse=True)[1]
    totals = np.zeros_like(own)
    np.add.at(totals, shapes, own)
    return own, totals[shapes]


def _without_specks(table: Survey, chances: np.ndarray) -> np.ndarray:
    """A button or a screw alone does not give a chair arms."""
    shares = _part_shares(table, chances)[1]
    weighted = chances * shares**4 / (shares**4 + _SPECK**4)
    return weighted / np.maximum(weighted.sum(axis=1, keepdims=True), 1e-30)


def _surroundings(table: Survey, templates: np.ndarray) -> np.ndarray:
    """What the templates make of each segment's twin, of the two that it touches most, and of the rest of its shape."""
    told = np.hstack([table.values[:, _TOLD_TO_NEIGHBOURS], templates])
    twins, *touching = table.links[:, :3].T
    own, whole = _part_shares(table, templates)
    return np.hstack(
        [
            np.where(twins[:, None] < 0, templates, templates[twins]),
            *(np.where(rows[:, None] < 0, 0, told[rows]) for rows in touching),
            np.sqrt(np.abs(whole - own)),
        ]
    )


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
