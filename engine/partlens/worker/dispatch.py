"""The one function that answers requests. `handlers` and `model_handlers` register with it."""

from functools import singledispatch
from typing import Any

from partlens.progress import Progress
from partlens.worker import requests


@singledispatch
def handle(request: requests.Request, progress: Progress) -> Any:
    raise TypeError(f"No handler for {type(request).__name__}")
