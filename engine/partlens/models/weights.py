"""Fetching pretrained weights from the Hugging Face hub."""

import hashlib
import io
from pathlib import Path
from typing import Any

import huggingface_hub
from tqdm import tqdm

from partlens.errors import Cancelled, ModelError
from partlens.files import locked
from partlens.progress import Progress, Update


def stored_weights(repository: str, file_name: str) -> Path | None:
    cached = huggingface_hub.try_to_load_from_cache(repository, file_name)
    return Path(cached) if isinstance(cached, str) else None


def is_damaged(path: Path) -> bool:
    """The hub's cache links a large file to one that is named by its SHA-256, where the system has links."""
    name = path.readlink().name if path.is_symlink() else ""
    with path.open("rb") as file:
        return len(name) == 64 and hashlib.file_digest(file, "sha256").hexdigest() != name


def damaged_weights(title: str, path: Path) -> ModelError:
    return ModelError(f"The download of {title} is damaged. Run 'partlens fetch', or delete {path.parents[2]}.")


def fetch_weights(repository: str, file_name: str, title: str, progress: Progress, again: bool = False) -> Path:
    """The file's path in the hub's cache. The network is used only if it is not there yet, or is wanted `again`."""
    if not again and (stored := stored_weights(repository, file_name)):
        return stored
    stage = f"Downloading {title}"

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(Update(stage, int(self.n) >> 20, int(self.total or 0) >> 20))

    progress(Update(stage))
    try:
        _sweep_downloads(repository)
        return Path(huggingface_hub.hf_hub_download(repository, file_name, force_download=again, tqdm_class=Reporter))
    except Cancelled:
        raise
    except Exception as error:  # the hub's client raises its own, httpx's and Xet's errors
        raise ModelError(
            f"{title[0].upper()}{title[1:]} is needed for this, and could not be downloaded from "
            f"huggingface.co/{repository} ({type(error).__name__}). Check the connection and the free disk space, "
            "then try again. Viewing and editing work without it."
        ) from error


def _sweep_downloads(repository: str) -> None:
    """The hub's client never resumes or deletes a download that was killed. It locks each one that is running."""
    cache, folder = Path(huggingface_hub.constants.HF_HUB_CACHE), f"models--{repository.replace('/', '--')}"
    for path in (cache / folder / "blobs").glob("*.incomplete"):
        with locked(cache / ".locks" / folder / f"{path.name.partition('.')[0]}.lock") as is_abandoned:
            if is_abandoned:
                path.unlink(missing_ok=True)
