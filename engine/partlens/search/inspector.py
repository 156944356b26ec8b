"""Looks inside a run: its slots on a shape, their counterparts, and what would change without them."""

from collections.abc import Collection, Mapping

import numpy as np
import torch
from torch.nn import functional

from partlens.errors import InputError, ModelError
from partlens.models.losses import correspondence
from partlens.models.part_model import Reading
from partlens.models.words import words_of
from partlens.progress import Progress, silent
from partlens.project import Item, Project
from partlens.project.runs import Run, active_run
from partlens.search.batches import array
from partlens.search.embedding import CloudReading, PartEmbedder
from partlens.search.index import shape_codes
from partlens.search.readings import Counterparts, SlotArrays, SlotOverlay


class Inspector:
    def __init__(self, project: Project, run: Run | None = None, last: bool = False) -> None:
        """Of the active run, unless another is given. With `last`, of its last weights instead of its best."""
        if not (run := run or active_run(project)):
            raise ModelError("Train a model to see its slots and prototypes.")
        self.project, self.run = project, run
        self.embedder = PartEmbedder.of_run(project, run, last)
        if not self.embedder.model.settings.slots:
            raise ModelError(f"Run {run.name} is a global model, which has no slots or prototypes.")

    def overlay(self, item: Item, progress: Progress = silent) -> SlotOverlay:
        """Needs no CLIP once the item is indexed."""
        reading, rows, nearest = self._read(item, progress)
        return SlotOverlay(self.run.name, self.run.parts, self._arrays(reading), rows, nearest)

    def counterparts(self, item: Item, text: str, progress: Progress = silent) -> Counterparts:
        embedder, features = self.embedder, self.embedder.features
        features.prepare_views([item], progress)
        views = embedder.read_views([features.views(item)])[0]
        query, words = embedder.read_texts(features.encode_texts([text], progress)), words_of(text)
        by_word = np.zeros((query.attentions[-1].shape[-1], len(words)), np.float32)
        for column, word in enumerate(words):
            by_word[word.tokens, column] = 1 / (word.tokens.stop - word.tokens.start)
        matches = correspondence(self._read(item, progress).reading, query, torch.tensor([0]))
        return Counterparts(
            images=features.images(item),
            views=self._arrays(views),
            words=[word.text for word in words],
            text=self._arrays(query, by_word, is_query=True),
            correspondence=array(matches[0]),
        )

    @torch.inference_mode()
    def altered_vector(
        self, item: Item, muted: Collection[int], forced: Mapping[int, int], progress: Progress = silent
    ) -> np.ndarray:
        """The item's vector with the `muted` slots inactive, and the `forced` ones wholly on these prototypes."""
        model, reading = self.embedder.model, self._read(item, progress).reading
        activation, assignment = reading.activation.clone(), reading.assignment.clone()
        slots, prototypes = assignment.shape[1:]
        if not ({*muted, *forced} <= set(range(slots)) and set(forced.values()) <= set(range(prototypes))):
            raise InputError(f"Run {self.run.name} has {slots} slots and {prototypes} prototypes, counted from 0.")
        for slot, prototype in forced.items():
            activation[0, slot], assignment[0, slot] = 1, functional.one_hot(torch.tensor(prototype), prototypes)
        activation[0, list(muted)] = 0
        whole = shape_codes(self.project, self.embedder, [item], progress).vectors[0, : model.block_sizes[0]]
        parts = model.shape_parts(model.reassigned(reading, activation, assignment))
        return np.concatenate([whole, array(parts).ravel()])

    def _read(self, item: Item, progress: Progress) -> CloudReading:
        return self.embedder.read_cloud(item, shape_codes(self.project, self.embedder, [item], progress).priors)

    def _arrays(self, reading: Reading, merging: np.ndarray | None = None, is_query: bool = False) -> SlotArrays:
        attention, activation = array(torch.cat(reading.attentions)), array(reading.activation[0])
        own = array(reading.estimate[0]) * (1 if is_query else 1 - self.embedder.model.settings.prior_weight)
        attention = attention if merging is None else attention @ merging
        return SlotArrays(attention, activation, activation - own, own, array(reading.assignment[0]))
