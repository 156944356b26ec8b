"""What the active run makes of arms, filler words and clutter: bench_model.py CHAIRS_PROJECT [SPLIT]"""

import sys

import numpy as np

from partlens.models.words import words_of
from partlens.project import Project
from partlens.search.batches import array
from partlens.search.features import sample_cloud
from partlens.search.searcher import Searcher

WORDINGS = {
    True: ["with armrests", "a chair with arms", "it has arm rests", "an armchair", "has arms on both sides"],
    False: ["without arms", "a chair with no armrests", "it has no arms", "armless chair", "does not have arm rests"],
}
WORDS = {
    "part words": "back seat leg legs arm arms armrests backrest",
    "filler that training names": "the a is it with and of this",
    "filler that training never names": "lol maybe sorry think just really kinda ok hmm please um yeah pick so",
}


def arms(project, searcher, items):
    has_arms = {item.name: any(each.label == "chair/arm" for each in project.segments(item)) for item in items}
    print(f"{np.mean(list(has_arms.values())):.0%} of the {len(items)} chairs have arms. Precision in the top 20:")
    for wanted, texts in WORDINGS.items():
        for text in texts:
            names = [hit.item for hit in searcher.search(text, len(project.items())).hits if hit.item in has_arms]
            print(f"  {np.mean([has_arms[name] == wanted for name in names[:20]]):.2f}  {text}")


def dustbin(project, embedder, items):
    texts = [caption.text for item in items for caption in project.captions(item)]
    embedder.features.prepare_texts(texts, lambda _: None)
    chances = array(embedder.read_texts(list(map(embedder.features.text, texts))).part_probabilities())
    binned = chances.argmax(axis=2) == len(embedder.parts)
    words = [
        (word.text, own[word.tokens.start]) for text, own in zip(texts, binned, strict=True) for word in words_of(text)
    ]
    print("Won by the dustbin:")
    for name, group in WORDS.items():
        print(f"  {np.mean([won for word, won in words if word in group.split()]):6.1%}  {name}")

    random, shares = np.random.default_rng(0), []
    for item in items[:200]:
        points = embedder.features.upright(item)[0]
        strays = random.uniform(points.min(axis=0), points.max(axis=0), (len(points) // 10, 3)).astype(np.float32)
        sample = sample_cloud(np.vstack([points, strays]), None)
        reading = embedder.read_samples([sample], embedder.read_views([embedder.features.views(item)])[1])
        won = array(reading.part_probabilities())[0].argmax(axis=1) == len(embedder.parts)
        shares.append([won[sample["row"] < len(points)].mean(), won[sample["row"] >= len(points)].mean()])
    print(
        "  {:6.1%}  points of parts\n  {:6.1%}  clutter: 10% more points, anywhere in the box".format(
            *np.mean(shares, axis=0)
        )
    )


if __name__ == "__main__":
    with Project(sys.argv[1]) as opened:
        searcher, split = Searcher(opened), opened.items(sys.argv[2] if sys.argv[2:] else "test")
        arms(opened, searcher, split)
        dustbin(opened, searcher.embedder, split)
