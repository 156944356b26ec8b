"""What the window can ask of the engine process. Each request's type parameter is the type of its answer."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from partlens.project.runs import Run
from partlens.search.health_report import HealthReport
from partlens.search.readings import Counterparts, SlotOverlay
from partlens.search.results import Atlas, CaptionHit, Query, Results, Standing
from partlens.training.recipe import Recipe

if TYPE_CHECKING:
    from partlens.exchange.exporting import ExportReport  # noqa: F401
    from partlens.exchange.importing import ImportReport  # noqa: F401
    from partlens.exchange.options import ImportOptions
    from partlens.exchange.preview import Preview  # noqa: F401
    from partlens.exchange.team_export import ExportedEdits  # noqa: F401
    from partlens.exchange.team_tally import MergeReport
    from partlens.shapes.build import BuildReport  # noqa: F401
    from partlens.shapes.built import BuildOptions
    from partlens.shapes.review_queue import ReviewQueue  # noqa: F401

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Request(Generic[Answer]):
    project: Path


@dataclass(frozen=True)
class CreateDemo(Request[None]):
    """Fill a new or empty project with the demo."""

    kind: str | None = None  # else the project's own


@dataclass(frozen=True)
class Train(Request[Run]):
    """Train, index, and make the run the active one. Updates of the stage "Training" carry metrics."""

    recipe: Recipe
    resume: bool = False


@dataclass(frozen=True)
class ApplyRun(Request[Run]):
    """Use the active run of another project here."""

    source: Path


@dataclass(frozen=True)
class Evaluate(Request[dict[str, Any]]):
    split: str = "test"


@dataclass(frozen=True)
class PrepareSearch(Request[None]):
    """Download and load CLIP and bring the index up to date, so that the first query is quick."""


@dataclass(frozen=True)
class Search(Request[Results]):
    query: Query
    count: int = 60


@dataclass(frozen=True)
class CaptionsFor(Request[list[CaptionHit]]):
    item: int


@dataclass(frozen=True)
class Slots(Request[SlotOverlay]):
    """A run's slots and prototypes on one item. Without a name, the active run's."""

    item: int
    run: str | None = None
    last: bool = False  # its last weights instead of its best


@dataclass(frozen=True)
class OtherSlots(Slots):
    """To compare with. As a type of its own, it does not replace the question for the active run's."""


@dataclass(frozen=True)
class ReadCounterparts(Request[Counterparts]):
    item: int
    text: str


@dataclass(frozen=True)
class WhatIf(Request[tuple[Standing, Standing]]):
    """Where the item ranks for the text as it is, and with some slots muted or forced to a prototype."""

    item: int
    text: str
    muted: frozenset[int]
    forced: dict[int, int]


@dataclass(frozen=True)
class CheckHealth(Request[HealthReport]):
    pass


@dataclass(frozen=True)
class DrawAtlas(Request[Atlas]):
    part: str | None


@dataclass(frozen=True)
class SaveTurntable(Request[None]):
    item: int
    out: Path


@dataclass(frozen=True)
class PreviewImport(Request["Preview"]):
    sources: tuple[Path, ...]
    options: "ImportOptions"
    afresh: bool = False  # as for a new project, whose kind the sources decide


@dataclass(frozen=True)
class Import(Request["ImportReport"]):
    sources: tuple[Path, ...]
    options: "ImportOptions"


@dataclass(frozen=True)
class MapParts(Request[str]):
    """Suggest parts for the items with these ids, or for all, and say how it went."""

    items: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Build(Request["BuildReport"]):
    """Without options, those of the last build apply."""

    options: "BuildOptions | None" = None


@dataclass(frozen=True)
class Export(Request["ExportReport | None"]):
    """The answer is None, and nothing is written, if a file is in the way and may not be replaced."""

    out: Path
    format: str
    suggestions: bool = True
    overwrite: bool = False


@dataclass(frozen=True)
class RankSegments(Request["ReviewQueue"]):
    """Rank the labels by how likely they are wrong."""


@dataclass(frozen=True)
class BackUp(Request[None]):
    folder: Path


@dataclass(frozen=True)
class CutBatch(Request[int]):
    items: tuple[int, ...]
    folder: Path


@dataclass(frozen=True)
class ExportEdits(Request["ExportedEdits"]):
    """A file that is in the way is replaced."""

    out: Path


@dataclass(frozen=True)
class MergeEdits(Request[list["MergeReport"]]):
    files: tuple[Path, ...]
    author: str  # who can undo it
