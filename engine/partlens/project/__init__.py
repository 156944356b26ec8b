"""The store: items, labels, taxonomy, edit history and runs."""

from partlens.project.edits import Edit
from partlens.project.records import (
    SPLITS,
    Caption,
    HistoryEntry,
    Item,
    NewItem,
    Part,
    Segment,
    Status,
    StoredDescription,
    Suggestion,
)
from partlens.project.store import Project

__all__ = [
    "SPLITS",
    "Caption",
    "Edit",
    "HistoryEntry",
    "Item",
    "NewItem",
    "Part",
    "Project",
    "Segment",
    "Status",
    "StoredDescription",
    "Suggestion",
]
