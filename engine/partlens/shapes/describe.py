"""The measuring describer: a record of each part, and the sentences that are made from the records."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from partlens.geometry.neighbourhoods import sample_rows
from partlens.project import Part
from partlens.shapes.describe_forms import SUPPORTS, Form, measure_form
from partlens.shapes.palettes import colour_name
from partlens.shapes.wording import NUMBERS, listed, plural, spoken, with_articles

DESCRIBER_VERSION = 1  # raise it whenever the same shape would get other words
_SAMPLE = 8192
_MOST_ABSENCES = 3  # a fine-grained taxonomy would list dozens
_UNNAMED_SHARE = 0.005  # with more unnamed points than this, a part that seems absent may be among them


class PartRecord(Form):
    part: str  # its id
    name: str
    size: tuple[float, float, float]  # width, height and depth, as shares of the shape's diagonal
    colour: str | None = None  # the real one
    seeded_colour: str | None = None
    appearance: list[str] = Field(default_factory=list)  # words from a vision-language model
    notes: list[str] = Field(default_factory=list)  # what that model said of the part
    text: str = ""


class Description(BaseModel):
    category: str
    parts: list[PartRecord]
    absent: list[str]  # ids of the parts that the shape is known to lack
    sentences: list[str] = []
    notes: list[str] = []  # what a vision-language model said of the whole shape
    dropped: list[str] = []  # what it said against the measurements


def measure(
    category: str, points: np.ndarray, colours: np.ndarray | None, point_parts: np.ndarray, parts: Sequence[Part]
) -> Description:
    """Records of the parts of (N, 3) upright points. `point_parts` holds each point's place in `parts`, or -1."""
    sizes = np.bincount(point_parts + 1, minlength=len(parts) + 1)
    rows = sample_rows(points, _SAMPLE)
    floor, top = points[rows, 1].min(), points[rows, 1].max()
    on_floor = point_parts[rows[points[rows, 1] < floor + 0.05 * (top - floor)]]
    records = []
    for number in np.flatnonzero(sizes[1:]).tolist():
        own = rows[point_parts[rows] == number]
        form = measure_form(points[own], floor, top)
        if _comes_in_sets(parts[number]) and form.shape not in SUPPORTS:
            if form.count == 1 and np.ptp(points[own, 0]) > np.ptp(points[rows, 0]) / 2:  # a pair that is joined
                form = Form()
            elif 0 < np.count_nonzero(on_floor == number) < 0.9 * len(on_floor):  # such as a back with its own posts
                form.count = None
        records.append(
            PartRecord(
                part=parts[number].id,
                name=parts[number].name,
                size=np.ptp(points[own], axis=0).astype(float).round(3).tolist() if len(own) else (0, 0, 0),
                colour=None if colours is None else _main_colour(colours[own]),
                **form.model_dump(),
            )
        )
    all_named = sizes[0] <= _UNNAMED_SHARE * len(points)
    absent = [part.id for part, size in zip(parts, sizes[1:], strict=True) if all_named and not size]
    return Description(category=category, parts=records, absent=absent)


def put_in_words(description: Description, parts: Sequence[Part]) -> None:
    """Fill in each record's text, and the sentences: a brief one, a full one, and the notes on the whole shape."""
    by_id = {part.id: part for part in parts}
    for record in description.parts:
        record.text = _phrase(record, by_id[record.part], full=True)
    # "No legs" would mislead beside a base, and "no base" beside legs.
    stood_in_for = {by_id[record.part].fallback for record in description.parts}
    lacking = [by_id[each] for each in description.absent if not by_id[each].fallback and each not in stood_in_for]
    absences = [f"no {usual_noun(part)}" for part in lacking] if len(lacking) <= _MOST_ABSENCES else []
    brief = [_phrase(record, by_id[record.part], full=False) for record in description.parts]
    full = [record.text for record in description.parts]
    sentences = [
        with_articles(f"A {spoken(description.category)} with {listed(each + absences)}.")
        for each in (brief, full)
        if each
    ]
    description.sentences = list(filter(None, dict.fromkeys([*sentences, " ".join(description.notes)])))


def _phrase(record: PartRecord, part: Part, full: bool) -> str:
    kind = record.shape if record.shape in SUPPORTS else None
    shape, surface = (
        None if kind else record.shape,
        {"ladder": "ladder-style"}.get(record.surface or "", record.surface),
    )
    colour = record.seeded_colour or record.colour
    if full:
        words = [record.proportion, record.thickness, shape, surface, colour, *record.appearance, kind]
    else:
        words = [(surface if surface != "solid" else None) or shape or record.proportion or surface, colour, kind]
    count, noun, name = record.count, usual_noun(part), spoken(part.name)
    if count == 1 or part.fallback:  # the pieces of a base are still one base
        count, noun = 1, name
    elif count:
        noun = plural(name)
    article = "a" if noun == name else NUMBERS.get(count or 0, str(count or ""))
    extra = ""
    if full and record.slats:
        extra = f"of {NUMBERS.get(record.slats, record.slats)} {'rungs' if record.surface == 'ladder' else 'uprights'}"
    elif full and record.braced:
        extra = "joined by stretchers"
    return with_articles(" ".join(filter(None, [article, *words, noun, extra])))


def _comes_in_sets(part: Part) -> bool:
    """A part that also goes by its plural, as legs do, usually comes several at a time."""
    return plural(part.name) in part.aliases


def usual_noun(part: Part) -> str:
    return spoken(plural(part.name) if _comes_in_sets(part) else part.name)


def _main_colour(colours: np.ndarray) -> str | None:
    probes = colours[:: len(colours) // 32 + 1].tolist()
    common = Counter(map(colour_name, probes)).most_common(2)
    return " and ".join(name for name, count in common if count >= 0.3 * len(probes)) or None
