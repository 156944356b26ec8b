"""Geometric templates: the forms that a part takes, each a typical value and a spread for a few measures."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pydantic
from scipy.special import logsumexp, softmax

from partlens.errors import InputError
from partlens.project import Part
from partlens.shapes.measures import COLUMN

_TAILS = 4  # Student's degrees of freedom: one odd measure does not rule a form out
_Positive = Annotated[float, pydantic.Field(gt=0, allow_inf_nan=False)]


class _Template(pydantic.BaseModel, extra="allow"):
    """A table with a column for each form. A measure's cell is `[typical, spread]`, or `[]` for anything."""

    __pydantic_extra__: dict[str, list[tuple[pydantic.FiniteFloat, _Positive] | tuple[()]]]
    forms: list[str] = pydantic.Field(min_length=1)
    weight: list[_Positive] | None = None


def template_chances(parts: Sequence[Part], values: np.ndarray) -> np.ndarray:
    """(S, P): how likely each segment is each part, by the templates alone. Rows are 0 if no part has a template.

    A part with a fallback does not compete with the others. It takes from its fallback the segments whose every
    measure is within the spread of one of its forms.
    """
    chances = np.zeros((len(values), len(parts)))
    fallbacks = fallback_columns(parts)
    rivals = [column for column, part in enumerate(parts) if part.template and column not in fallbacks]
    if rivals:
        chances[:, rivals] = softmax(np.column_stack([_fit(parts[column], values) for column in rivals]), axis=1)
    for column, fallback in fallbacks.items():
        if parts[column].template:
            worst = [np.abs(deviations).max(axis=1, initial=0) for _, deviations in _forms(parts[column], values)]
            chances[:, column] = chances[:, fallback] / (1 + np.min(worst, axis=0).astype(float) ** 8)
            chances[:, fallback] -= chances[:, column]
    return chances


def fallback_columns(parts: Sequence[Part]) -> dict[int, int]:
    """The place in `parts` of each part that has a fallback, and that of the fallback."""
    columns = {part.id: column for column, part in enumerate(parts)}
    return {columns[part.id]: columns[part.fallback] for part in parts if part.fallback and part.fallback in columns}


def _fit(part: Part, values: np.ndarray) -> np.ndarray:
    fits = [
        peak - (_TAILS + 1) / 2 * np.log1p(deviations**2 / _TAILS).sum(axis=1)
        for peak, deviations in _forms(part, values)
    ]
    return logsumexp(fits, axis=0)


def _forms(part: Part, values: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """For each form, the log density at its typical values, and each segment's deviations in spreads."""
    template = _checked(part)
    forms = []
    for form, weight in enumerate(template.weight or [1.0] * len(template.forms)):
        cells = {name: row[form] for name, row in (template.model_extra or {}).items() if row[form]}
        typical, spread = np.array(list(cells.values()), np.float32).reshape(-1, 2).T
        deviations = (values[:, [COLUMN[name] for name in cells]] - typical) / spread
        forms.append((np.log(weight) - np.log(spread * 8 / 3).sum(), deviations))
    return forms


def _checked(part: Part) -> _Template:
    whose = f"The template of {part.category} part '{part.name}'"
    try:
        template = _Template.model_validate(part.template)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{whose} is wrong at '{next(iter(first['loc']), 'template')}': {first['msg']}.") from error
    rows = template.model_extra or {}
    if unknown := [name for name in rows if name not in COLUMN]:
        raise InputError(f"{whose} names '{unknown[0]}', which is no measure. Use any of: {', '.join(COLUMN)}.")
    for name, row in (rows | {"weight": template.weight or template.forms}).items():
        if len(row) != len(template.forms):
            raise InputError(f"{whose} has {len(template.forms)} forms, but {len(row)} entries for '{name}'.")
    return template
