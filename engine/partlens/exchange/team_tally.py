"""One file's merge in progress, and its report."""

from dataclasses import dataclass, field

from partlens.exchange.team_file import EditsFile
from partlens.project import Edit, Part, Project
from partlens.project.conflicts import Conflict, close_conflict, record_conflict


@dataclass
class MergeReport:
    file: str
    authors: list[str] = field(default_factory=list)  # of the edits that were new
    applied: int = 0
    conflicts: int = 0
    agreed: int = 0  # of the segments that both sides labelled by themselves
    disagreed: int = 0
    unmatched: dict[str, str] = field(default_factory=dict)  # why, by the item's name

    @property
    def agreement(self) -> float | None:
        """In per cent, or None if no segment was labelled by both."""
        return 100 * self.agreed / (self.agreed + self.disagreed) if self.agreed or self.disagreed else None

    @property
    def summary(self) -> str:
        if self.authors:
            counts = f"{self.applied:,} applied, {self.conflicts:,} left to review as conflicts"
            lines = [f"{self.file} ({', '.join(self.authors)}): {counts}."]
        else:
            lines = [f"{self.file}: nothing new."]
        if self.agreement is not None:
            both = self.agreed + self.disagreed
            lines.append(f"Agreement: {self.agreement:.1f}% ({self.agreed:,} of {both:,} segments that both labelled).")
        return "\n".join(lines)

    def __str__(self) -> str:
        lines = [self.summary]
        lines += [f"Skipped '{name}': {reason}." for name, reason in list(self.unmatched.items())[:10]]
        if len(self.unmatched) > 10:
            lines.append(f"Skipped {len(self.unmatched) - 10:,} more items.")
        return "\n".join(lines)


@dataclass
class Merging:
    project: Project
    edit: Edit
    file: EditsFile
    report: MergeReport
    parts: dict[str, Part] = field(default_factory=dict)  # ours, by id

    def credit(self, edit: int) -> str:
        """Put the next changes down to the author of this edit of the file."""
        self.edit.rows.credit = author = self.file.edits[edit].author
        return author

    def should_apply(self, change: Conflict, ours_is_theirs: bool, ours_is_base: bool) -> bool:
        """The three-way rule for one change of theirs. It keeps the count, and records a conflict."""
        if not (ours_is_theirs or ours_is_base):
            record_conflict(self.edit.rows, change)
            self.report.conflicts += 1
            return False
        close_conflict(self.edit.rows, change)
        self.report.applied += not ours_is_theirs
        return not ours_is_theirs
