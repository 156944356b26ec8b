"""Colours for values from 0 to 1."""

import numpy as np

_STOPS = np.array(
    [(58, 62, 128), (139, 58, 155), (226, 96, 79), (251, 217, 60)]
)  # ever lighter, so it reads in grey too
_TABLE = np.column_stack([np.interp(np.linspace(0, 3, 256), range(4), each) for each in _STOPS.T]).astype(np.uint8)


def heat(values: np.ndarray) -> np.ndarray:
    """(..., 3) uint8."""
    return _TABLE.take(np.rint(255 * np.clip(values, 0, 1)).astype(np.uint8), axis=0)


def heat_name(value: float) -> str:
    return "#" + heat(np.array(value)).tobytes().hex()


def faded(colours: np.ndarray, strengths: np.ndarray, paper: int = 222) -> np.ndarray:
    """(..., 3) uint8 colours, paler where the (...) strengths are low."""
    return (paper + (colours - np.float32(paper)) * (0.12 + 0.88 * strengths[..., None])).astype(np.uint8)
