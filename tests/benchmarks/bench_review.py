"""How well `partlens review` finds wrong labels on the PartNet box chairs, beside cleanlab.

    python tests/benchmarks/bench_review.py CHAIRS [KIND...] [--seed N] [--no-peer]

The kinds are given, fresh, touching, repeated and strays. cleanlab comes with the `bench` extra.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from box_chairs import PARTS, read_chairs, read_rows
from scipy.spatial import KDTree
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from partlens.cloud import Cloud, per_point
from partlens.project import NewItem, Project
from partlens.project.taxonomy import built_in_parts
from partlens.shapes.strays import stray_patches

ERROR_RATE, MISTAKES, TOUCHING = 0.03, 12, 0.03


class Segments:
    """Every chair's segments as rows, and ways to give them wrong labels."""

    def __init__(self, folder):
        self.folder, self.chairs = folder, list(read_chairs(folder))
        self.keys = [(chair.name, segment) for chair in self.chairs for segment in chair.parts]
        self.rows = {key: row for row, key in enumerate(self.keys)}
        self.truth = np.array([part for chair in self.chairs for part in chair.parts.values()])
        self.features = np.array([plain_features(chair, segment) for chair in self.chairs for segment in chair.parts])

    def given(self, random):
        """The errors that come with the chairs."""
        labels = self.truth.copy()
        for row in read_rows(self.folder / "errors.csv"):
            labels[self.rows[row["item"], int(row["segment"])]] = PARTS.index(row["given"])
        return labels

    def fresh(self, random):
        """Any other part, at random."""
        shifts = random.integers(1, len(PARTS), len(self.truth)) * (random.random(len(self.truth)) < ERROR_RATE)
        return (self.truth + shifts) % len(PARTS)

    def touching(self, random):
        """The other part that the segment touches most."""
        touched = {}
        for chair in self.chairs:
            pairs = chair.segments[KDTree(chair.points).query_pairs(TOUCHING, output_type="ndarray")]
            pairs = pairs[pairs[:, 0] != pairs[:, 1]]
            contacts = np.zeros((max(chair.parts) + 1, len(PARTS)))
            parts = np.array([chair.parts.get(segment, 0) for segment in range(len(contacts))])
            np.add.at(contacts, (pairs, parts[pairs[:, ::-1]]), 1)
            contacts[np.arange(len(contacts)), parts] = 0
            touched |= {self.rows[chair.name, at]: contacts[at].argmax() for at in chair.parts if contacts[at].any()}
        labels = self.truth.copy()
        for row in random.choice(list(touched), round(ERROR_RATE * len(labels)), replace=False):
            labels[row] = touched[row]
        return labels

    def repeated(self, random):
        """Twelve mistakes, each made on the hundred or so segments of that part that lie most like the first."""
        labels = self.truth.copy()
        for row in random.choice(len(labels), MISTAKES, replace=False):
            distances = np.linalg.norm(self.features[:, :9] - self.features[row, :9], axis=1)
            distances[labels != self.truth[row]] = np.inf
            alike = np.argsort(distances)[: round(ERROR_RATE * len(labels) / MISTAKES)]
            labels[alike] = (self.truth[row] + random.integers(1, len(PARTS))) % len(PARTS)
        return labels


def plain_features(chair, segment):
    """Fourteen: the centre, the box, the spreads along the main axes, the distance aside and the share."""
    low, high = chair.points.min(axis=0), chair.points.max(axis=0)
    own = (chair.points[chair.segments == segment] - low) / (high - low)
    spreads = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(own.T, bias=True))))
    aside, share = np.abs(own[:, 0] - 0.5).mean(), len(own) / len(chair.points)
    return *own.mean(axis=0), *own.min(axis=0), *own.max(axis=0), *spreads, aside, share


def ours(segments, labels):
    """The whole command on a new project, so with nothing cached."""
    with tempfile.TemporaryDirectory() as folder:
        with Project.create(folder) as project:
            project.add_parts(built_in_parts("chair"))
            project.add_items([as_item(chair, segments.rows, labels) for chair in segments.chairs])
        command = [Path(sys.executable).with_name("partlens"), "review", folder, "--json"]
        start = time.perf_counter()
        cards = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        seconds = time.perf_counter() - start
    scores = np.zeros(len(labels))
    for card in reversed(cards):
        scores[segments.rows[card["item"], card["segment"]]] = card["score"]
    return scores, seconds


def as_item(chair, rows, labels):
    parts = {segment: f"chair/{PARTS[labels[rows[chair.name, segment]]]}" for segment in chair.parts}
    return NewItem(chair.name, "chair", Cloud(chair.points), chair.segments, parts)


def peer(segments, labels):
    from cleanlab.rank import get_label_quality_scores

    model = HistGradientBoostingClassifier(random_state=0)
    chances = cross_val_predict(model, segments.features, labels, cv=5, method="predict_proba")
    return 1 - get_label_quality_scores(labels, chances)


def strays(chairs, random):
    """Give 5 to 30 neighbouring points of each chair's largest segment to a distant segment of another part."""
    found, planted, alarms, alarms_by_part = 0, 0, 0, 0
    for chair in chairs:
        alarms += any(chair.parts[a] != chair.parts[b] for a, b, _ in stray_patches(chair.points, chair.segments))
        alarms_by_part += bool(stray_patches(chair.points, per_point(chair.segments, chair.parts, -1, int)))
        host = np.bincount(chair.segments).argmax()
        inside = np.flatnonzero(chair.segments == host)
        distances = np.linalg.norm(chair.points - chair.points[random.choice(inside)], axis=1)
        far = [
            each
            for each, part in chair.parts.items()
            if part != chair.parts[host] and distances[chair.segments == each].min() > 0.2
        ]
        if far:
            patch, segments = inside[np.argsort(distances[inside])[: random.integers(5, 31)]], chair.segments.copy()
            segments[patch] = random.choice(far)
            planted += 1
            found += any(np.isin(patch, each.rows).mean() > 0.9 for each in stray_patches(chair.points, segments))
    print(
        f"strays    {found / planted:.1%} of {planted:,} found; {alarms / len(chairs):.1%} of the clean chairs flagged,"
        f" and {alarms_by_part / len(chairs):.1%} where each part is one segment"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("chairs", type=Path)
    parser.add_argument("kinds", nargs="*", default=["given", "fresh", "touching", "repeated", "strays"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    segments = Segments(arguments.chairs)
    for kind in arguments.kinds:
        random = np.random.default_rng(arguments.seed)
        if kind == "strays":
            strays(segments.chairs, random)
            continue
        labels = getattr(segments, kind)(random)
        wrong = labels != segments.truth
        scores, seconds = ours(segments, labels)
        line = f"{kind:<10}{wrong.sum():,} wrong: AP {average_precision_score(wrong, scores):.3f} in {seconds:.1f} s"
        if not arguments.no_peer:
            line += f"; cleanlab {average_precision_score(wrong, peer(segments, labels)):.3f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
