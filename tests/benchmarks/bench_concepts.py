"""Mining and labelling on WikiScenes' list files, beside the published labels: bench_concepts.py LISTS_FOLDER"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from partlens.exchange.options import ImportOptions
from partlens.kinds import kind_of
from partlens.landmarks import concepts
from partlens.landmarks.labelling import photo_labels
from partlens.landmarks.mining import mine
from partlens.landmarks.words import Vocabulary
from partlens.progress import silent
from partlens.project import Project
from partlens.project.photos import photos_in

PUBLISHED = ("facade", "window", "chapel", "organ", "nave", "tower", "choir", "portal", "altar", "statue")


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


def main(project, lists):
    kind_of(project).import_sources(project, [lists], ImportOptions(), silent)
    start = time.perf_counter()
    candidates = mine(project)
    print(f"Mined in {time.perf_counter() - start:.1f} s. The top 25 by support, with + for those that were kept:")
    print(", ".join(f"{'+' * each.kept}{each.word} {each.landmarks}" for each in candidates[:25]))
    print("Published ones among them:", sum(each.word in PUBLISHED for each in candidates[:25]))
    photos, names = photos_in(project), {each.id: each.name for each in concepts.concepts_in(project)}
    labels = photo_labels(project, photos)
    outcomes = Counter(outcome(photo, labels[photo.item.id], names) for photo in photos)
    for what, count in outcomes.most_common():
        print(f"{count:6,} of {len(photos):,} photos, {count / len(photos):5.1%}: {what}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Project.create(folder, "landmarks") as created:
        main(created, Path(sys.argv[1]))
