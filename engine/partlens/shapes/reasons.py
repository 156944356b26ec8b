"""Why a label is doubted, in words that a person can check against the shape."""

import numpy as np

from partlens.shapes.measures import COLUMN
from partlens.shapes.survey import Survey

_COMPARISONS = {
    "height": ("sits lower", "sits higher"),
    "top_rise": ("ends lower", "reaches higher"),
    "bottom": ("reaches closer to the floor", "starts further from the floor"),
    "forward": ("lies further back", "lies further forward"),
    "side": ("lies closer to the middle", "lies further to the side"),
    "footprint": ("covers less floor", "covers more floor"),
    "tallness": ("is shorter", "is taller"),
    "width": ("is narrower", "is wider"),
    "elongation": ("is stubbier", "is more slender"),
}
_COLUMNS = [COLUMN[name] for name in _COMPARISONS]
_ENOUGH_TO_COMPARE = 8
_MOST_TO_COMPARE = 500


def reason(table: Survey, row: int, suggested: int) -> str:
    """Why the labelled segment in this row may be the suggested part instead."""
    given_name, name = table.parts[table.label[row]].name, table.parts[suggested].name
    sentences = [f"Its place and form fit {name} better than {given_name}."]
    for_given, for_suggested = _ranks(table, row, table.label[row]), _ranks(table, row, suggested)
    if for_given is not None:
        oddness = np.abs(for_given - 0.5) - (0 if for_suggested is None else 0.3 * np.abs(for_suggested - 0.5))
        rank = for_given[oddness.argmax()]
        if abs(rank - 0.5) > 0.3:
            comparison = list(_COMPARISONS.values())[oddness.argmax()][int(rank > 0.5)]
            amount = "nearly all" if abs(rank - 0.5) > 0.45 else "most"
            sentences = [f"It {comparison} than {amount} segments labelled {given_name}, and looks more like {name}."]
    twin, *touching = table.links[row]
    if twin >= 0 and table.label[twin] == suggested:
        sentences.append(f"Its mirror twin is labelled {name}.")
    elif touching[0] >= 0 and all(table.label[other] == suggested for other in touching if other >= 0):
        sentences.append(f"What it touches most is labelled {name}.")
    return " ".join(sentences)


def _ranks(table: Survey, row: int, part: int) -> np.ndarray | None:
    """For each comparison, the share of the part's segments that measure less than this one."""
    rows = np.flatnonzero(table.label == part)
    if len(rows) < _ENOUGH_TO_COMPARE:
        return None
    others = table.values[rows[:: len(rows) // _MOST_TO_COMPARE + 1]][:, _COLUMNS]
    return (1 + np.sign(table.values[row, _COLUMNS] - others).mean(axis=0)) / 2
