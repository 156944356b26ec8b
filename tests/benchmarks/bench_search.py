"""A warm query beside stock open_clip and a FAISS flat index: bench_search.py TRAINED_PROJECT

The large indexes mix the blocks of the project's real vectors, with a little noise. FAISS gets the same vectors.
"""

import sys
import time

import faiss
import numpy as np
import open_clip
import torch

from partlens.models import clip, device
from partlens.project import Project
from partlens.search.results import Query
from partlens.search.searcher import Searcher

QUERIES = 100


def grown(vectors, blocks, count):
    random, result, start = np.random.default_rng(0), np.empty((count, vectors.shape[1]), np.float32), 0
    for width in blocks.values():
        block = vectors[random.integers(len(vectors), size=count), start : start + width]
        block += random.standard_normal(block.shape, np.float32) * (0.3 / width**0.5)
        result[:, start : start + width] = block / np.linalg.norm(block, axis=1, keepdims=True)
        start += width
    return result


def median_ms(answer, texts):
    answer(texts[0])
    times = []
    for text in texts:
        start = time.perf_counter()
        answer(text)
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


def exact_queries(searcher, texts):
    """With CLIP in plain float32."""
    real, clip.has_bfloat16, device.has_bfloat16 = device.has_bfloat16, *[lambda _: False] * 2
    tokens = clip.Clip(searcher.embedder.features.clip, lambda _: None).encode_texts(texts)
    clip.has_bfloat16 = device.has_bfloat16 = real
    bare = [searcher.embedder.features.encode_texts([text])[0][:, 1] for text in texts]
    return searcher.embedder.texts([np.stack(pair, axis=1) for pair in zip(tokens, bare, strict=True)])


@torch.no_grad()
def compare(searcher, stock, texts, exact, vectors):
    searcher.index.vectors, searcher.index.present = vectors, np.ones(len(vectors), bool)
    ours = median_ms(lambda text: searcher.rank(Query(text), 10), texts[:30])
    found = [set(searcher.rank(Query(text), 10)[0]) for text in texts]
    flat = faiss.IndexFlatIP(vectors.shape[1])
    flat.add(vectors)
    overlap = np.mean([len(own & set(best)) / 10 for own, best in zip(found, flat.search(exact, 10)[1], strict=True)])

    def peer(text):
        return flat.search(stock.encode_text(open_clip.tokenize([text])).numpy()[:, : vectors.shape[1]], 10)

    theirs = median_ms(peer, texts[:30])
    print(
        f"{len(vectors):>9,} shapes: {ours:.1f} ms beside {theirs:.1f} ms, {theirs / ours:.1f}×"
        f"; top 10 overlap {overlap:.1%}"
    )


if __name__ == "__main__":
    with Project(sys.argv[1]) as project:
        searcher = Searcher(project)
        searcher.prepare()
        captions = project.captions()
        texts = [caption.text for caption in captions[:: len(captions) // QUERIES][:QUERIES]]
        exact, real = exact_queries(searcher, texts), searcher.index.vectors[searcher.index.present]
        stock = open_clip.create_model("ViT-B-32-quickgelu", pretrained="openai").eval()
        for count in (100_000, 1_000_000):
            compare(searcher, stock, texts, exact, grown(real, searcher.embedder.blocks, count))
