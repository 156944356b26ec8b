"""Reconstructing a landmark from the photos that a project has of it, with pycolmap."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pycolmap

from partlens.errors import InputError
from partlens.exchange.options import counted
from partlens.formats.colmap import Model, read_model
from partlens.formats.colmap_files import files_in
from partlens.formats.images import decode
from partlens.formats.sites import landmark_name
from partlens.landmarks.reconstruction import reconstructions_in
from partlens.landmarks.splits import by_landmark
from partlens.landmarks.storing import store_model, work_folder
from partlens.progress import Progress, Update, silent, track_batches
from partlens.project import Item, Project
from partlens.project.photos import Photo, photo_bytes, photos_in

LEAST_PHOTOS, MOST_PHOTOS = 3, 2000
_ALL_PAIRS_UP_TO = 60  # photos
_PARTNERS, _NEXT_ONES = 20, 5  # beyond that, the photos that look most alike and those that follow by name
_FEATURES = 4096
_THREADS = min(os.cpu_count() or 1, 16)
_SUFFIXES = {b"\xff\xd8": ".jpg", b"\x89P": ".png"}


class Reconstructed(NamedTuple):
    landmark: str
    items: list[Item]
    placed: int
    photos: int
    fault: str = ""

    def summary(self) -> str:
        if self.fault:
            return f"{self.landmark} could not be reconstructed. {self.fault}"
        models, points = counted(len(self.items), "reconstruction"), sum(item.points for item in self.items)
        return f"{self.landmark}: placed {self.placed:,} of {self.photos:,} photos in {models} with {points:,} points."


def unbuilt_landmarks(project: Project) -> list[str]:
    """Those that have photos and never had a reconstruction."""
    built = {each.landmark for each in reconstructions_in(project, removed=True)}
    return sorted({photo.landmark for photo in photos_in(project) if not photo.missing} - built)


def reconstruct_all(project: Project, landmarks: Sequence[str] | None, progress: Progress) -> list[Reconstructed]:
    """The named landmarks, or else the unbuilt ones. One that fails does not stop the others."""
    outcomes = []
    for landmark in unbuilt_landmarks(project) if landmarks is None else landmarks:
        try:
            outcomes.append(reconstruct(project, landmark, progress))
        except InputError as error:
            outcomes.append(Reconstructed(landmark, [], 0, 0, str(error)))
    return outcomes


def reconstruct(project: Project, landmark: str, progress: Progress = silent) -> Reconstructed:
    """Add what COLMAP can build of all the landmark's photos. Its earlier reconstructions stay as they are."""
    known = by_landmark(photos_in(project))
    landmark = landmark_name(landmark, known)
    photos = [photo for photo in known.get(landmark, ()) if not photo.missing]
    photos = sorted({photo.item.geometry: photo for photo in photos}.values(), key=lambda photo: photo.item.name)
    if not LEAST_PHOTOS <= len(photos) <= MOST_PHOTOS:
        limits = f"from {LEAST_PHOTOS} to {MOST_PHOTOS:,}"
        raise InputError(f"Reconstructing takes {limits} different photos, and '{landmark}' has {len(photos):,}.")
    pycolmap.logging.minloglevel = pycolmap.logging.FATAL.value
    with work_folder(project) as folder:
        work = _Work(folder, progress)
        names = work.extract(project, photos)
        work.match([(names[first], names[second]) for first, second in _pairs(project, photos, progress)])
        built = work.map(len(photos))
    by_name, items, placed = dict(zip(names, photos, strict=True)), [], set()
    for model in sorted(built, key=lambda model: -len(model.names)):
        if len(model.names) >= LEAST_PHOTOS and len(model.cloud):
            items.append(store_model(project, model, landmark, [by_name[name].item for name in model.names], Path()))
            placed.update(model.names)
    if not placed:
        raise InputError("Too few of the photos overlap. They should show the same textured parts from several places.")
    return Reconstructed(landmark, [item for item in items if item], len(placed), len(photos))


def _pairs(project: Project, photos: Sequence[Photo], progress: Progress) -> list[tuple[int, int]]:
    if len(photos) <= _ALL_PAIRS_UP_TO:
        return list(combinations(range(len(photos)), 2))
    from partlens.photos.embedding import embedder_for

    vectors = np.asarray(embedder_for(project, None).photos(photos, progress))
    alike = np.argsort(-vectors @ vectors.T, axis=1)[:, : _PARTNERS + 1].tolist()
    pairs = {(first, second) for first, own in enumerate(alike) for second in (*own, *range(first - _NEXT_ONES, first))}
    return sorted({(min(pair), max(pair)) for pair in pairs if 0 <= min(pair) < max(pair)})


class _Work:
    """COLMAP's three steps. They go in batches, for the sake of the progress bar."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        self._folder, self._database, self._images = folder, folder / "database.db", folder / "images"
        self._progress, self._latest = progress, Update("")
        self._images.mkdir()

    def _report(self, update: Update) -> None:
        self._latest = update
        self._progress(update)

    def _run(self, step: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """In a thread, so that a cancel is heard meanwhile."""
        token = pycolmap.CancellationToken()
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(step, self._database, *arguments, **options, cancellation_token=token)
            try:
                while wait([running], 0.2).not_done:
                    self._progress(self._latest)
                return running.result()
            except (RuntimeError, ValueError) as error:
                raise InputError(f"COLMAP failed: {error}") from error
            finally:
                token.cancel()

    def extract(self, project: Project, photos: Sequence[Photo]) -> list[str]:
        """From the upright working copies, under names that are safe in a list of pairs."""
        options = pycolmap.FeatureExtractionOptions(num_threads=min(_THREADS, 4))  # each takes about 1 GB
        options.sift.max_num_features = _FEATURES
        names: list[str] = []
        for batch in track_batches(photos, 2 * _THREADS, "Finding features", self._report):
            for photo in batch:
                data = photo_bytes(project, photo)
                names.append(f"{len(names):05}{_SUFFIXES.get(data[:2], '.png')}")
                if data[:2] in _SUFFIXES:
                    (self._images / names[-1]).write_bytes(data)
                else:
                    decode(data).save(self._images / names[-1])
            self._run(pycolmap.extract_features, self._images, names[-len(batch) :], extraction_options=options)
        return names

    def match(self, pairs: Sequence[tuple[str, str]]) -> None:
        listing = self._folder / "pairs.txt"
        options = pycolmap.FeatureMatchingOptions(num_threads=_THREADS)
        pairing = pycolmap.ImportedPairingOptions(match_list_path=listing)
        for batch in track_batches(pairs, max(len(pairs) // 50, 8 * _THREADS), "Matching photos", self._report):
            listing.write_text("".join(f"{first} {second}\n" for first, second in batch))
            self._run(pycolmap.match_image_pairs, options, pairing)

    def map(self, count: int) -> list[Model]:
        def placed() -> None:
            self._latest = Update(self._latest.stage, min(self._latest.done + 1, count - 1), count)

        self._report(Update("Placing cameras", 0, count))
        options = pycolmap.IncrementalPipelineOptions(num_threads=_THREADS, random_seed=0, min_model_size=LEAST_PHOTOS)
        models = self._run(
            pycolmap.incremental_mapping, self._images, self._folder, options, next_image_callback=placed
        )
        self._report(Update(self._latest.stage, count, count))
        return [read_model(files_in(self._folder / str(number))) for number in models]
