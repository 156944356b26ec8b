"""Scoring a model on a split."""

from pathlib import Path
from typing import Any

import numpy as np

from partlens.errors import InputError
from partlens.files import written_whole
from partlens.formats.tables import write_table
from partlens.progress import Progress, silent
from partlens.project import Project
from partlens.project.records import check_split
from partlens.project.runs import Run, active_run, relabelled_since, trained_on
from partlens.search.benchmark import Benchmark, Findings
from partlens.search.embedding import embedder_for
from partlens.search.metrics import bootstrap_interval


def evaluate(
    project: Project,
    split: str = "test",
    progress: Progress = silent,
    run: Run | None = None,
    per_query: Path | None = None,
) -> dict[str, Any]:
    """Metrics in per cent for a run, the active one, or else zero-shot CLIP. What cannot be measured is None.

    `per_query` is a CSV file to write, with the rank of each caption's shape.
    """
    check_split(split)
    run, items, notes = run or active_run(project), project.items(split), []
    if run and split != "train":
        seen = trained_on(project, run)
        unseen = [item for item in items if item.geometry not in seen]
        if len(unseen) < len(items):
            notes.append(f"{len(items) - len(unseen):,} items were left out, because the run trained on their shapes.")
        items = unseen
    if not items:
        raise InputError(" ".join([f"The {split} split has no items to score. 'partlens split' makes splits.", *notes]))
    if not run:
        notes.append("No model is trained yet, so these are the scores of zero-shot CLIP.")
    elif changed := relabelled_since(project, run, items):
        notes.append(
            f"The labels of {len(changed):,} of the {split} items have changed since run {run.name} began, "
            "so earlier scores are not comparable."
        )
    benchmark = Benchmark(project, items)
    if benchmark.generated:
        notes.append("No person wrote a caption in this split, so the queries are generated captions.")
    embedder = embedder_for(project, run)
    benchmark.prepare(embedder, progress)
    findings = benchmark.run(embedder, progress)
    if per_query:
        names = {item.id: item.name for item in items}
        ranks = findings.retrieval["text_to_shape"]["rank"].tolist() if benchmark.captions else []
        rows = [(names[each.item], each.text, rank) for each, rank in zip(benchmark.captions, ranks, strict=True)]
        with written_whole(per_query) as partial:
            write_table(partial, ["item", "caption", "rank"], sorted(rows))
    facts = {"items": len(items), "queries": len(benchmark.captions), "split": split, "run": run and run.name}
    return findings.summary() | facts | {"intervals": _intervals(findings), "notes": notes}


def _intervals(findings: Findings) -> dict[str, tuple[float, float]]:
    """95% intervals of RR@5 in each direction, and of the part mIoU."""
    intervals = {way: bootstrap_interval(scores["rr@5"], scores["owner"]) for way, scores in findings.retrieval.items()}
    if ious := [shape.iou for shape in findings.shapes if shape.iou is not None]:
        intervals["part_miou"] = bootstrap_interval(np.array(ious), np.arange(len(ious)))
    return intervals
