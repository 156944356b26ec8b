"""A quick parser for tables that C's or NumPy's "%f" wrote of numbers below 100, as most data sets are.

The last eight bytes of each number, "d.dddddd", are read as one integer, and its digits are joined by pairs, by fours
and by eights, for all numbers at once. An integer divided by a million rounds exactly as parsing the text does.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

_TEMPLATE = np.uint64(int.from_bytes(b"0.000000", "little"))
# Added to the differences from the template, this sets a byte's top bit if a digit is above 9 or the point is not one.
_OVERFLOW = np.uint64(int.from_bytes(bytes([118, 127, *[118] * 6]), "little"))
_TOP_BITS = np.uint64(0x8080808080808080)


def parse_six_decimals(texts: Sequence[bytes], width: int) -> list[np.ndarray] | None:
    """Each text as (rows, width) float64, or None unless all are such rows, with single spaces and a final line end."""
    if not all(text[-8:-7] == b"." and text.endswith(b"\n") for text in texts):
        return None
    text = b"".join([b"00", *texts])  # so that the first number has two bytes before it, too
    padded = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(padded[2:] <= ord(" "))
    if len(ends) % width or padded[2:].take(ends).tobytes() != (b" " * (width - 1) + b"\n") * (len(ends) // width):
        return None
    cuts = np.searchsorted(ends, list(accumulate(map(len, texts[:-1])))) // width
    steps = np.ediff1d(ends, to_begin=ends[0] + 1)
    if steps.min() < 9 or steps.max() > 11:
        return None
    steps = steps.astype(np.uint8)
    ends -= 8  # now where "d.dddddd" starts
    before = padded[1:].take(ends)
    negative = before == ord("-")
    tens = (before - np.uint8(ord("0"))) * ((steps > 9) & ~negative)
    longest = np.flatnonzero(steps == 11)
    if negative[longest].any() or (padded.take(ends[longest]) != ord("-")).any():
        return None
    negative[longest] = True
    words = np.ndarray(len(text) - 9, "<u8", text, offset=2, strides=1)[ends]
    words ^= _TEMPLATE
    if (np.bitwise_or.reduce(words) | np.bitwise_or.reduce(words + _OVERFLOW)) & _TOP_BITS or tens.max() > 9:
        return None
    # The point is now a zero between the units and the tenths. Moving the units there makes room for the tens.
    words += words.astype(np.uint8).astype(np.uint16) * 0xFF + tens
    for factor, bits, mask in ((10, 8, 0x00FF00FF00FF00FF), (100, 16, 0x0000FFFF0000FFFF), (10_000, 32, None)):
        words *= factor << bits | 1
        words >>= bits
        if mask:
            words &= mask
    values = words.view(np.int64) / (np.float32(1e6) - np.float32(2e6) * negative)
    return np.split(values.reshape(-1, width), cuts)
