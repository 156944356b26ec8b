"""Indexing beside a stock open_clip loop, and queries beside those for shapes.

bench_photo_speed.py index DATA_SET NEW_PROJECT    on the test split, with and without bfloat16
bench_photo_speed.py query PHOTO_PROJECT SHAPE_PROJECT    each grown to 100,000 vectors
"""

import sys
import time
from unittest.mock import patch

import numpy as np
import open_clip
import torch
from bench_search import grown, median_ms
from PIL import Image

from partlens.models import clip
from partlens.photos.embedding import embedder_for
from partlens.photos.importing import import_photos
from partlens.photos.pairs import pairs_in
from partlens.photos.searcher import PhotoSearcher
from partlens.photos.splits import groups_of
from partlens.project import Project
from partlens.project.photos import photos_in
from partlens.search.metrics import ranking_scores
from partlens.search.results import Query
from partlens.search.searcher import Searcher


def index(data, folder):
    with Project.create(folder) as project:
        import_photos(project, [data])
        photos = photos_in(project, "test")
        pairs, embedder = pairs_in(project, photos), embedder_for(project, None)
        texts, groups = embedder.texts([pair.text for pair in pairs]), np.array([pair.group for pair in pairs])
        stock, _, transform = open_clip.create_model_and_transforms("ViT-B-32-quickgelu", pretrained="openai")

        @torch.no_grad()
        def stock_loop(some):
            batches = (some[start : start + 32] for start in range(0, len(some), 32))
            pixels = (torch.stack([transform(Image.open(each.item.source)) for each in batch]) for batch in batches)
            return torch.cat([stock.eval().encode_image(each, normalize=True) for each in pixels]).numpy()

        def timed(title, encode):
            encode(photos[:2])
            (project.root / "cache.sqlite").unlink(missing_ok=True)
            vars(project).pop("cache", None)
            start = time.perf_counter()
            vectors = encode(photos)
            rate = len(photos) / (time.perf_counter() - start)
            rank1 = ranking_scores(texts, groups, vectors, groups_of(photos))["rank1"].mean()
            print(f"{title}: {rate:.1f} photos/s, Rank-1 {rank1:.1f}", flush=True)

        timed("stock", stock_loop)
        timed("Partlens", embedder.photos)
        with patch("torch.cpu.get_capabilities", dict):
            clip._loaded.clear()
            timed("Partlens without bfloat16", embedder.photos)


def query(photo_project, shape_project):
    with Project(photo_project) as photos, Project(shape_project) as shapes:
        searchers, texts = [PhotoSearcher(photos), Searcher(shapes)], [each.text for each in photos.captions()[:150:5]]
        for searcher in searchers:
            searcher.prepare()
            real = searcher.index.vectors[searcher.index.present]
            vectors = grown(real, {"all": real.shape[1]}, 100_000).astype(real.dtype)
            searcher.index.vectors, searcher.index.present = vectors, np.ones(len(vectors), bool)
        for searcher in searchers * 3:
            taken = median_ms(lambda text, searcher=searcher: searcher.rank(Query(text), 10), texts)
            print(f"{searcher.project.kind}, {searcher.index.vectors.shape[1]} wide: {taken:.1f} ms", flush=True)


if __name__ == "__main__":
    {"index": index, "query": query}[sys.argv[1]](*sys.argv[2:])
