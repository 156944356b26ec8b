"""The pretrained models that Partlens uses unless it is told otherwise."""

from typing import NamedTuple

from partlens.models.backbones import TIMM_FILE
from partlens.models.clip import clip_source
from partlens.models.settings import ConceptSettings, ModelSettings
from partlens.models.taggers import NAME_FINDER, NAME_FINDER_FILES
from partlens.models.weights import fetch_weights, is_damaged, stored_weights
from partlens.progress import Progress, Update


class Pretrained(NamedTuple):
    title: str
    purpose: str
    repository: str
    files: tuple[str, ...]

    def state(self) -> str:
        """Stored, missing or damaged."""
        paths = [stored_weights(self.repository, name) for name in self.files]
        if not all(paths):
            return "missing"
        return "damaged" if any(path and is_damaged(path) for path in paths) else "stored"

    def fetch(self, progress: Progress) -> None:
        """Download what is missing or damaged."""
        progress(Update(f"Checking {self.title}"))
        for name in self.files:
            path = stored_weights(self.repository, name)
            fetch_weights(self.repository, name, self.title, progress, again=bool(path and is_damaged(path)))


def models_for(kind: str | None = None, clip: str | None = None) -> list[Pretrained]:
    """Those of one kind of collection, or of all."""
    repository, file = clip_source(clip or ModelSettings().clip)
    of_landmarks = [
        Pretrained("the name finder", "mining landmarks' concepts", NAME_FINDER, NAME_FINDER_FILES),
        Pretrained("the backbone", "training on landmarks", ConceptSettings().backbone, (TIMM_FILE,)),
    ]
    return [
        Pretrained("CLIP", "search and training", repository, (file,)),
        *of_landmarks * (kind in (None, "landmarks")),
    ]
