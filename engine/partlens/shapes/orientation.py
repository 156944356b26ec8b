"""Guessing which way is up, and which way a shape faces, from where its surface lies in its bounding box."""

import tomllib
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import softmax

import partlens_resources
from partlens.cloud import UP_AXES, Cloud, Orientation
from partlens.geometry.neighbourhoods import sample_rows

_SAMPLE = 2048
_CELLS = 5
_CLEAR_FACING, _CERTAIN_FACING = 1.0, 4.0
# How many files are taken to have had each up axis before any is seen. Y is left only on clear evidence.
_USUAL_UP = np.exp([{"y": 0.0, "z": -3.0}.get(axis, -6.0) for axis in UP_AXES])


def guess_orientation(cloud: Cloud, category: str, up: str | None = None) -> Orientation:
    """The facing, and the up axis unless it is given. A category without a silhouette stays as it is."""
    return guess_orientations([cloud], category, up)[0]


def guess_orientations(clouds: Sequence[Cloud], category: str, up: str | None = None) -> list[Orientation]:
    """Like `guess_orientation`, for files that came together: a shape that could stand either way follows the rest."""
    if not clouds:
        return []
    scores = np.array([_scores(cloud.points, category) for cloud in clouds])
    ups = [up] * len(clouds) if up else _likeliest_ups(scores.max(axis=2))
    chosen = [Orientation(axis) for axis in ups]
    return [Orientation(each.up, _turns(row[UP_AXES.index(each.up)])) for each, row in zip(chosen, scores, strict=True)]


def facing_turns(upright_points: np.ndarray, category: str, trusted: bool) -> int:
    """The further quarter turns that an upright shape needs to face +Z.

    A `trusted` facing gives way only to evidence that is hardly ever wrong, so that a person can overrule a guess.
    """
    return _turns(_scores(upright_points, category)[UP_AXES.index("y")], _CERTAIN_FACING if trusted else _CLEAR_FACING)


def _turns(scores: np.ndarray, margin: float = _CLEAR_FACING) -> int:
    return int(scores.argmax()) if scores.max() > scores[0] + margin else 0


def _likeliest_ups(scores: np.ndarray) -> list[str]:
    """Expectation maximisation of how common each axis is, where no shape counts its own vote."""
    votes = np.zeros_like(scores)
    for _ in range(20 if len(scores) > 1 else 1):
        others = np.maximum(votes.sum(axis=0) - votes, 0)
        votes = softmax(scores + np.log(_USUAL_UP + others), axis=1)
    return [UP_AXES[axis] for axis in votes.argmax(axis=1)]


def _scores(points: np.ndarray, category: str) -> np.ndarray:
    """(6, 4): how much the shape looks like the category, as a log likelihood, for each up axis and turn."""
    weights, bonuses = _silhouettes(category)
    columns = np.array(points[sample_rows(points, _SAMPLE)].T, np.float64, order="C")
    if not len(weights) or not columns.size:
        return np.zeros((len(UP_AXES), 4))
    columns -= columns.min(axis=1, keepdims=True)
    extent = columns.max(axis=1, keepdims=True)
    if not extent.all():  # a flat shape is no piece of furniture, whichever way it stands
        return np.zeros((len(UP_AXES), 4))
    x, y, z = np.minimum(columns * (_CELLS / extent), _CELLS - 1).astype(int)
    shares = np.bincount((x * _CELLS + y) * _CELLS + z, minlength=_CELLS**3) / len(x)
    return (weights @ np.sqrt(shares) + bonuses[:, None]).max(axis=0).reshape(len(UP_AXES), 4)


@cache
def _silhouettes(category: str) -> tuple[np.ndarray, np.ndarray]:
    """(silhouettes, 24, cells) weights, turned to each orientation, and each silhouette's bonus."""
    entries = tomllib.loads((partlens_resources.ROOT / "silhouettes.toml").read_text(encoding="utf-8"))["silhouettes"]
    entries = [entry for entry in entries if category in entry["categories"]]
    cells = np.indices((_CELLS,) * 3).reshape(3, -1) - _CELLS // 2
    turned = np.array([Orientation(up, turns).matrix @ cells for up in UP_AXES for turns in range(4)])
    x, y, z = turned.swapaxes(0, 1)
    middle = _CELLS // 2
    weights = [np.array(entry["layers"], float)[middle - y, middle + z, middle - np.abs(x)] for entry in entries]
    return np.array(weights), np.array([entry["bonus"] for entry in entries])
