"""Scoring text-to-photo search on a split, by the pedestrian benchmarks' protocol."""

from pathlib import Path
from typing import Any

import numpy as np

from partlens.errors import InputError
from partlens.exchange.options import counted
from partlens.files import written_whole
from partlens.formats.tables import write_table
from partlens.photos.embedding import embedder_for
from partlens.photos.pairs import pairs_in
from partlens.photos.splits import grouped, groups_of
from partlens.progress import Progress, silent
from partlens.project import Project
from partlens.project.photos import photos_in
from partlens.project.records import check_split
from partlens.project.runs import Run, active_run, trained_on
from partlens.search.metrics import bootstrap_interval, ranking_scores

_ENOUGH_IDENTITIES = 20


def evaluate(
    project: Project,
    split: str = "test",
    progress: Progress = silent,
    run: Run | None = None,
    per_query: Path | None = None,
) -> dict[str, Any]:
    """Metrics in per cent for a run, the active one, or else zero-shot CLIP.

    Each caption ranks all of the split's photos, and those of its identity are hits. `per_query` is a CSV to write.
    """
    check_split(split)
    run, photos, notes = run or active_run(project), photos_in(project, split), []
    if not run:
        notes.append("No trained model is in use, so these are the scores of zero-shot CLIP.")
    elif split != "train":
        seen, groups = trained_on(project, run), grouped(photos_in(project, removed=True))
        known = {each.item.id for group in groups if any(p.item.geometry in seen for p in group) for each in group}
        unseen = [photo for photo in photos if photo.item.id not in known]
        if left_out := len(photos) - len(unseen):
            notes.append(f"Left out, because the run trained on their identity or file: {counted(left_out, 'photo')}.")
        photos = unseen
    pairs = pairs_in(project, photos)
    if not pairs:
        why = f"The {split} split has no captioned photos to score. 'partlens split' makes splits."
        raise InputError(" ".join([why, *notes[: bool(run)]]))
    if (identities := len({pair.group for pair in pairs})) < _ENOUGH_IDENTITIES:
        notes.append(f"So few identities ({identities}) make the scores and their intervals unreliable.")
    embedder, owners = embedder_for(project, run), np.array([pair.group for pair in pairs])
    gallery, queries = embedder.photos(photos, progress), embedder.texts([pair.text for pair in pairs], progress)
    scores = ranking_scores(queries, owners, gallery, groups_of(photos))
    ranks = scores.pop("rank").astype(int).tolist()
    if per_query:
        rows = [(pair.photo.item.name, pair.text, rank) for pair, rank in zip(pairs, ranks, strict=True)]
        with written_whole(per_query) as partial:
            write_table(partial, ["item", "caption", "rank"], sorted(rows))
    return {name: float(values.mean()) for name, values in scores.items()} | {
        **{"items": len(photos), "queries": len(pairs), "split": split, "run": run and run.name},
        **{"intervals": {name: bootstrap_interval(scores[name], owners) for name in ("rank1", "map")}, "notes": notes},
    }
