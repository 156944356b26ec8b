"""What every kind of collection can do. The methods import what they need, so that quick commands stay quick."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from partlens.progress import Progress, silent

if TYPE_CHECKING:
    from partlens.exchange.exporting import ExportReport
    from partlens.exchange.options import ImportOptions, ImportReport
    from partlens.exchange.preview import Preview
    from partlens.project import Item, Project
    from partlens.project.runs import Run
    from partlens.search.results import CaptionHit, Query, Results


class Finder(Protocol):
    """Keeps the active run's model and index in memory, and follows the project as it changes."""

    def prepare(self, progress: Progress = silent) -> None: ...

    def search(self, query: "str | Query", count: int = 10, progress: Progress = silent) -> "Results": ...

    def captions_for(self, item: "Item", count: int = 10, progress: Progress = silent) -> "list[CaptionHit]": ...


class Kind(ABC):
    @abstractmethod
    def recognises(self, sources: Sequence[Path]) -> bool:
        """Whether the files or folders hold anything of this kind. It stops at the first sign."""

    @abstractmethod
    def preview(
        self, project: "Project | None", sources: Sequence[Path], options: "ImportOptions", progress: Progress
    ) -> "Preview":
        """What an import would bring in."""

    @abstractmethod
    def import_sources(
        self, project: "Project", sources: Sequence[Path], options: "ImportOptions", progress: Progress
    ) -> "ImportReport": ...

    @abstractmethod
    def summary(self, project: "Project") -> dict[str, Any]:
        """Counts for `partlens info`, which add to the common ones or replace them."""

    @abstractmethod
    def split(self, project: "Project", table: Path | None, progress: Progress) -> tuple[dict[str, Any], list[str]]:
        """Set the splits from a table, or else make stable ones. Returns `set` and other facts, and notes."""

    @abstractmethod
    def label(self, project: "Project", table: Path) -> tuple[int, list[str]]:
        """Apply a table of labels as one undo step. Returns how many it set, and the names that fit no item."""

    @abstractmethod
    def review(self, project: "Project", top: int | None, progress: Progress) -> list[tuple[dict[str, Any], str]]:
        """What is likely wrong, worst first, each as a record and as a line. `top` lists even slight doubts."""

    @abstractmethod
    def train(self, project: "Project", recipe: Any, resume: bool, progress: Progress) -> "Run":
        """`recipe` is one of this kind's."""

    @abstractmethod
    def apply_run(self, project: "Project", source: "Project", run: "Run | None", progress: Progress) -> "Run": ...

    @abstractmethod
    def evaluate(
        self, project: "Project", split: str, progress: Progress, run: "Run | None", per_query: Path | None
    ) -> dict[str, Any]:
        """Metrics in per cent, with `split`, `run` and a list of `notes`."""

    @abstractmethod
    def scores_in_words(self, scores: dict[str, Any]) -> str: ...

    @abstractmethod
    def finder(self, project: "Project") -> Finder: ...

    def rebuild(self, project: "Project", progress: Progress) -> None:
        """Make the derived data that the project has had and now lacks."""
        from partlens.project.runs import active_run

        if active_run(project):
            self.finder(project).prepare(progress)

    @abstractmethod
    def export(
        self, project: "Project", out: Path, format: str, overwrite: bool, progress: Progress, suggestions: bool
    ) -> "ExportReport": ...
