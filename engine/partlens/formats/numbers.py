"""Rows of numbers in text."""

from pathlib import Path

import numpy as np
import pyarrow
from pyarrow import csv


def read_numbers(path: Path) -> list[np.ndarray]:
    data = path.read_bytes()
    names = [str(place) for place in range(len(data[: data.find(b"\n")].split()))]
    table = csv.read_csv(
        pyarrow.py_buffer(data),
        csv.ReadOptions(use_threads=False, column_names=names),
        csv.ParseOptions(delimiter=" "),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.float64())),
    )
    return [column.to_numpy() for column in table.columns]
