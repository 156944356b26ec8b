"""What the health check finds. Importing this does not import torch."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["good", "remark", "fault"]


@dataclass(frozen=True)
class Row:
    """One finding, with an example to open."""

    title: str
    detail: str
    item: str
    verdict: Verdict = "remark"
    slot: int | None = None
    text: str | None = None


@dataclass(frozen=True)
class PrototypeReport:
    part: str | None  # its id; None for the dustbin
    share: float  # of all points, in per cent
    measure: str  # what ranks the examples: "IoU" with the labels or, without any, the model's "certainty"
    best: list[tuple[str, float]]  # items, with that measure in per cent
    worst: list[tuple[str, float]]
    words: list[str]


@dataclass(frozen=True)
class HealthReport:
    run: str
    items: int  # how many were read
    checks: list[Row]
    confusions: list[Row]
    worst_shapes: list[Row]
    worst_queries: list[Row]
    prototypes: list[PrototypeReport]

    @property
    def healthy(self) -> bool:
        return all(row.verdict != "fault" for row in self.checks)

    @property
    def summary(self) -> str:
        faults = ", ".join(row.title.lower() for row in self.checks if row.verdict == "fault")
        verdict = f"is not healthy ({faults})" if faults else "is healthy"
        return f"Run {self.run} {verdict}, going by {self.items:,} shapes."

    @property
    def sections(self) -> dict[str, list[Row]]:
        titles = "Checks", "Confused with the labels", "Worst shapes", "Worst queries"
        every = zip(titles, (self.checks, self.confusions, self.worst_shapes, self.worst_queries), strict=True)
        return {title: rows for title, rows in every if rows}
