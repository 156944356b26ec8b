"""Fetching pretrained weights from the Hugging Face hub."""

import io
from pathlib import Path
from typing import Any

import huggingface_hub
from tqdm import tqdm

from partlens.errors import Cancelled, ModelError
from partlens.progress import Progress, Update


def fetch_weights(repository: str, file_name: str, title: str, progress: Progress) -> Path:
    """The file's path in the hub's cache. The network is used only if it is not there yet."""
    cached = huggingface_hub.try_to_load_from_cache(repository, file_name)
    if isinstance(cached, str):
        return Path(cached)
    stage = f"Downloading {title}"

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(Update(stage, int(self.n) >> 20, int(self.total or 0) >> 20))

    progress(Update(stage))
    try:
        return Path(huggingface_hub.hf_hub_download(repository, file_name, tqdm_class=Reporter))
    except Cancelled:
        raise
    except Exception as error:  # the hub's client raises its own, httpx's and Xet's errors
        raise ModelError(
            f"{title} is needed for search and training, and could not be downloaded from "
            f"huggingface.co/{repository} ({type(error).__name__}). Check the connection and the free disk space, "
            "then try again. Viewing and editing work without it."
        ) from error
