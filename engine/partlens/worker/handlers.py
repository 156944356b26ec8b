"""Answers each request by calling the same functions as the command line.

Handlers import what they need when they run, so that a job without torch does not wait for it.
"""

from functools import singledispatch
from typing import Any

from partlens.progress import Progress
from partlens.worker import requests


@singledispatch
def handle(request: requests.Request, progress: Progress) -> Any:
    raise TypeError(f"No handler for {type(request).__name__}")
