"""A quick parser for tables that C's or NumPy's "%f" wrote of numbers below 100, as most data sets are.

The last eight bytes of each number, "d.dddddd", are read as one integer, and its digits are joined by pairs, by fours
and by eights, for all numbers at once. An integer divided by a million rounds exactly as parsing the text does.
"""

import numpy as np

_TEMPLATE = np.uint64(int.from_bytes(b"0.000000", "little"))
# Added to the differences from the template, this sets a byte's top bit if a digit is above 9 or the point is not one.
_OVERFLOW = np.uint64(int.from_bytes(bytes([118, 127, *[118] * 6]), "little"))
_TOP_BITS = np.uint64(0x8080808080808080)


def parse_six_decimals(text: bytes, width: int) -> np.ndarray | None:
    """(rows, width) float64, or None unless the text is exactly such rows, with single spaces and a final line end."""
    if text[-8:-7] != b"." or not text.endswith(b"\n"):
        return None
    data = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(data <= ord(" "))
    if len(ends) % width or data[ends].tobytes() != (b" " * (width - 1) + b"\n") * (len(ends) // width):
        return None
    starts = np.concatenate([[0], ends[:-1] + 1])
    negative = data[starts] == ord("-")
    extra_digits = ends - starts - negative - 8
    if extra_digits.min() < 0 or extra_digits.max() > 1:
        return None
    ends -= 8
    words = np.ndarray(len(text) - 7, "<u8", text, strides=1)[ends] ^ _TEMPLATE
    tens = (data[ends - 1] - np.uint8(ord("0"))) * extra_digits.astype(np.uint8)
    if np.bitwise_or.reduce(words | (words + _OVERFLOW)) & _TOP_BITS or tens.max() > 9:
        return None
    # The point is now a zero between the units and the tenths. Moving the units there makes room for the tens.
    words += (words & 0xFF) * 0xFF + tens
    words = (words * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF
    words = (words * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF
    words = words * (10_000 << 32 | 1) >> 32
    return (words.view(np.int64) / (1e6 - 2e6 * negative)).reshape(-1, width)
