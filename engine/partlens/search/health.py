"""Checks a run's slots over a project, and finds where it fails."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from partlens.errors import InputError
from partlens.models.words import words_of
from partlens.progress import Progress, silent, track_batches
from partlens.search.batches import array
from partlens.search.benchmark import IN_USE, Benchmark, Findings, ShapeFinding
from partlens.search.embedding import PartEmbedder
from partlens.search.health_report import HealthReport, PrototypeReport, Row, Verdict
from partlens.search.inspector import Inspector
from partlens.search.metrics import part_ious

MOST_SHAPES = 1000
_CAPTIONS_A_SHAPE = 2
_EXAMPLES = 8
_COLLAPSED = 0.85  # of a category's points, on one prototype or one slot
_SAME_ATTENTION = 0.9  # cosine
_FULL_DUSTBIN = 0.25
_POOR_IOU = 50


def check_health(inspector: Inspector, progress: Progress = silent) -> HealthReport:
    """On at most `MOST_SHAPES` shapes, spread evenly over the project."""
    project, embedder = inspector.project, inspector.embedder
    items = project.items()
    if not items:
        raise InputError("The project has no shapes to check the model on.")
    count = min(MOST_SHAPES, len(items))
    benchmark = Benchmark(project, [items[len(items) * n // count] for n in range(count)], _CAPTIONS_A_SHAPE)
    benchmark.prepare(embedder, progress)
    findings = benchmark.run(embedder, progress)
    shapes = findings.shapes
    names = {part.id: part.name for part in project.parts(retired=True)}
    prototypes = [*(names.get(part, part) for part in embedder.parts), "dustbin"]
    scored = sorted((shape for shape in shapes if shape.iou is not None), key=lambda shape: shape.iou or 0)
    checks = [*_collapse(shapes, prototypes), _dead_slots(shapes), _duplicates(shapes)]
    checks += [_dustbin(shapes)] if embedder.parts else []
    if scored:
        mean = findings.summary()["part_miou"]
        detail = f"Part mIoU is {mean:.1f} on {len(scored):,} labelled shapes."
        checks.append(Row("Agreement with the labels", detail, scored[0].item.name, _verdict(mean < _POOR_IOU)))
    return HealthReport(
        run=inspector.run.name,
        items=len(shapes),
        checks=checks,
        confusions=list(_confusions(shapes, [part.name for part in benchmark.parts])),
        worst_shapes=[Row(each.item.name, f"Part mIoU {each.iou:.0f}", each.item.name) for each in scored[:_EXAMPLES]],
        worst_queries=_worst_queries(benchmark, findings),
        prototypes=_prototypes(benchmark, shapes, embedder, _nearest_words(benchmark, embedder, progress)),
    )


def _verdict(bad: bool) -> Verdict:
    return "fault" if bad else "good"


def _collapse(shapes: list[ShapeFinding], prototypes: list[str]) -> Iterator[Row]:
    largest = np.array([shape.slot_shares.max() for shape in shapes])
    worst = shapes[largest.argmax()]
    detail = f"A shape's largest holds {largest.mean():.0%}."
    yield Row(
        "Slot collapse",
        detail,
        worst.item.name,
        _verdict(largest.mean() > _COLLAPSED),
        int(worst.slot_shares.argmax()),
    )
    if len(prototypes) > 2:
        shares = np.array([shape.prototype_shares for shape in shapes])
        largest = shares.max(axis=1)
        top = prototypes[np.bincount(shares.argmax(axis=1)).argmax()]
        detail = f"A shape's largest holds {largest.mean():.0%}, and is most often {top}."
        yield Row(
            "Prototype collapse", detail, shapes[largest.argmax()].item.name, _verdict(largest.mean() > _COLLAPSED)
        )


def _dead_slots(shapes: list[ShapeFinding]) -> Row:
    used = np.mean([shape.slot_shares >= IN_USE for shape in shapes], axis=0)
    dead = np.flatnonzero(used < IN_USE)
    if not len(dead):
        return Row("Dead slots", "Every slot wins points on some shapes.", shapes[0].item.name, "good")
    detail = (
        f"These win points on almost no shape: {', '.join(str(slot + 1) for slot in dead)}. Spare slots do no harm."
    )
    return Row("Dead slots", detail, shapes[0].item.name, "remark", int(dead[0]))


def _duplicates(shapes: list[ShapeFinding]) -> Row:
    """Two slots that attend to the same points are wasteful. If all do, nothing has been told apart."""
    weighty = np.array([shape.slot_weights >= IN_USE for shape in shapes])
    alike = np.array([shape.overlaps for shape in shapes]) * weighty[:, :, None] * weighty[:, None]
    pairs = np.argwhere(np.triu((alike > _SAME_ATTENTION).mean(axis=0) > 0.5, 1))
    if not len(pairs):
        return Row("Duplicate slots", "No two slots attend to the same points.", shapes[0].item.name, "good")
    first, second = pairs[0]
    listed = ", ".join(f"{one + 1} and {other + 1}" for one, other in pairs[:4]) + (", …" if len(pairs) > 4 else "")
    in_use = int((weighty.mean(axis=0) > 0.5).sum())
    verdict: Verdict = "fault" if len(pairs) == in_use * (in_use - 1) // 2 else "remark"
    example = shapes[alike[:, first, second].argmax()].item.name
    return Row("Duplicate slots", f"These attend to the same points: {listed}.", example, verdict, int(first))


def _dustbin(shapes: list[ShapeFinding]) -> Row:
    shares = np.array([shape.prototype_shares[-1] for shape in shapes])
    bad = shares.mean() > _FULL_DUSTBIN
    return Row(
        "Dustbin share",
        f"It holds {shares.mean():.1%} of the points.",
        shapes[shares.argmax()].item.name,
        _verdict(bad),
    )


def _confusions(shapes: list[ShapeFinding], parts: Sequence[str]) -> Iterator[Row]:
    counts = np.array([shape.confusion for shape in shapes])
    total = counts.sum(axis=0)
    shares = total / np.maximum(total.sum(axis=1, keepdims=True), 1) * (1 - np.eye(len(parts)))
    for flat in np.argsort(-shares, axis=None)[:_EXAMPLES].tolist():
        label, seen = divmod(flat, len(parts))
        if shares[label, seen] >= IN_USE:
            detail = f"{shares[label, seen]:.1%} of the points labelled {parts[label]}"
            yield Row(
                f"{parts[label]} seen as {parts[seen]}", detail, shapes[counts[:, label, seen].argmax()].item.name
            )


def _worst_queries(benchmark: Benchmark, findings: Findings) -> list[Row]:
    if not benchmark.captions:
        return []
    names, ranks = {item.id: item.name for item in benchmark.items}, findings.retrieval["text_to_shape"]["rank"]
    among = len(findings.retrieval["shape_to_text"]["rank"])
    worst = [(benchmark.captions[row], ranks[row]) for row in np.argsort(-ranks, kind="stable")[:_EXAMPLES]]
    return [
        Row(caption.text, f"Its shape ranks {rank:,} of {among:,}", names[caption.item], text=caption.text)
        for caption, rank in worst
        if rank > 1
    ]


def _nearest_words(benchmark: Benchmark, embedder: PartEmbedder, progress: Progress) -> list[list[str]]:
    """For each prototype, the words of the captions that go to it most surely."""
    chances = defaultdict(list)
    for batch in track_batches(benchmark.captions, 256, "Reading words", progress):
        reading = embedder.read_texts([embedder.features.text(caption.text) for caption in batch])
        for caption, own in zip(batch, array(reading.part_probabilities()), strict=True):
            for word in words_of(caption.text):
                if word.text.isalpha():
                    chances[word.text].append(own[word.tokens.stop - 1])
    count = len(embedder.parts) + 1
    sums = np.array([np.sum(each, axis=0) for each in chances.values()]).reshape(-1, count)
    fits, words = sums / (sums.sum(axis=1, keepdims=True) + 5), list(chances)  # a rare word needs more evidence
    own = [np.flatnonzero(sums.argmax(axis=1) == place) for place in range(count)]
    return [[words[row] for row in rows[np.argsort(-fits[rows, place])][:_EXAMPLES]] for place, rows in enumerate(own)]


def _prototypes(
    benchmark: Benchmark, shapes: list[ShapeFinding], embedder: PartEmbedder, words: Sequence[list[str]]
) -> list[PrototypeReport]:
    labelled, reports = {part.id: place for place, part in enumerate(benchmark.parts)}, []
    for place, part in enumerate([*embedder.parts, None]):
        column, measure = labelled.get(part or ""), "IoU"
        examples = [
            (shape.item.name, float(part_ious(shape.confusion)[column]))
            for shape in shapes
            if column is not None and (shape.confusion[column].any() or shape.confusion[:, column].any())
        ]
        if not examples:
            measure, having = "certainty", [shape for shape in shapes if shape.prototype_shares[place] >= IN_USE]
            examples = [(shape.item.name, 100 * float(shape.certainty[place])) for shape in having]
        examples.sort(key=lambda example: -example[1])
        share = 100 * float(np.mean([shape.prototype_shares[place] for shape in shapes]))
        reports.append(
            PrototypeReport(part, share, measure, examples[:_EXAMPLES], examples[::-1][:_EXAMPLES], words[place])
        )
    return reports
