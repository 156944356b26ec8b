"""Mining, labelling and review.

python tests/benchmarks/bench_concepts.py lists LISTS_FOLDER    WikiScenes' rows, beside their published labels
python tests/benchmarks/bench_concepts.py cathedrals            generated ones, beside their true masks
python tests/benchmarks/bench_concepts.py large                 5,000 photos and 1 million points
"""

import sys
import tempfile
import time
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
from big_landmark import write_landmark
from sklearn.metrics import average_precision_score

from partlens.demo.cathedrals import add_cathedrals
from partlens.exchange.options import ImportOptions
from partlens.kinds import kind_of
from partlens.landmarks import concepts
from partlens.landmarks.labelling import photo_labels
from partlens.landmarks.mining import mine
from partlens.landmarks.reconstruction import read_reconstruction, reconstructions_in
from partlens.landmarks.review import rank_photos
from partlens.landmarks.truth import MASK_CONCEPTS, true_mask
from partlens.landmarks.words import Vocabulary
from partlens.progress import silent
from partlens.project import Project
from partlens.project.photos import photos_in


def outcome(photo, label, names):
    published = set(photo.details["published"])
    if published & {names[each] for each in label.concepts}:
        return "shares a label"
    if published & {names[each.concept] for each in label.mentions}:
        return "a connector cancels the published word"
    words = Vocabulary({word: [word] for word in published})
    if any(True for text in photo.categories[:-1] for _ in words.find(text)):
        return "the published word is only in a category above the leaf"
    return "the published word is not in the row"


def lists(project, folder):
    kind_of(project).import_sources(project, [Path(folder)], ImportOptions(), silent)
    start = time.perf_counter()
    candidates = mine(project)
    print(f"Mined in {time.perf_counter() - start:.1f} s. The top 25 by support, with + for those that were kept:")
    print(", ".join(f"{'+' * each.kept}{each.word} {each.landmarks}" for each in candidates[:25]))
    print("Published ones among them:", sum(each.word in MASK_CONCEPTS for each in candidates[:25]))
    photos, names = photos_in(project), {each.id: each.name for each in concepts.concepts_in(project)}
    labels = photo_labels(project, photos)
    outcomes = Counter(outcome(photo, labels[photo.item.id], names) for photo in photos)
    for what, count in outcomes.most_common():
        print(f"{count:6,} of {len(photos):,} photos, {count / len(photos):5.1%}: {what}")


def cathedrals(project):
    add_cathedrals(project, seed=5)
    print(", ".join(f"{'+' * each.kept}{each.word} {each.coherence or 0:.2f}" for each in mine(project)))
    photos, labels = photos_in(project), photo_labels(project)
    scores = {doubt.item: doubt.score for doubt in rank_photos(project)}
    numbers = {f"landmark/{name}": number for number, name in enumerate(MASK_CONCEPTS, 1)}
    single = [(photo, numbers[label]) for photo in photos if (label := labels[photo.item.id].single) in numbers]
    wrong = [(true_mask(project, photo) == number).mean() < 0.02 for photo, number in single]
    precision = average_precision_score(wrong, [scores.get(photo.item.id, 0) for photo, _ in single])
    print(f"{sum(wrong)} of {len(single):,} labels cover under 2% of their photo. The review's AP is {precision:.2f}.")


def large(project):
    with tempfile.TemporaryDirectory() as folder:
        write_landmark(Path(folder))
        kind_of(project).import_sources(project, [Path(folder)], ImportOptions(), silent)
    reconstruction = read_reconstruction(project, reconstructions_in(project)[0].item)
    print(f"{len(reconstruction.photos):,} photos and {len(reconstruction.cloud):,} points")
    concepts.add_concepts(project, MASK_CONCEPTS)
    start = time.perf_counter()
    candidates = mine(project, nouns=MASK_CONCEPTS)
    ours, start = time.perf_counter() - start, time.perf_counter()
    labels, densities = photo_labels(project), {}
    points = {
        item: set(reconstruction.of_view(view).points.tolist()) for view, item in enumerate(reconstruction.photos)
    }
    for word in MASK_CONCEPTS:
        own = [points[item] for item, label in labels.items() if f"landmark/{word}" in label.concepts]
        densities[word] = np.mean([len(a & b) >= 10 for a, b in combinations(own, 2)] or [0])
    peer = time.perf_counter() - start
    assert all(np.isclose(densities[each.word], each.coherence) for each in candidates)
    print(f"coherence {ours:.1f} s, beside {peer:.1f} s for intersecting each pair's sets: {peer / ours:.1f}×")
    start = time.perf_counter()
    rank_photos(project)
    print(f"review {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Project.create(scratch, "landmarks") as created:
        {"lists": lists, "cathedrals": cathedrals, "large": large}[sys.argv[1]](created, *sys.argv[2:])
