"""The browser's filters and orders for shapes and for photos."""

from dataclasses import replace

from partlens.project import Project
from partlens_explorer.state.catalogue import CAPTIONS, IMPORT_ORDER, REMOVED, Condition, Facet, Listing

_OWN = "FROM segments WHERE segments.item = items.id"
_LABELLED = f"{_OWN} AND status IS NOT NULL"
_SUGGESTED = """FROM segments JOIN suggestions ON suggestions.item = segments.item AND segment = segments.id
                JOIN parts ON parts.id = suggestions.part AND NOT retired
                WHERE segments.item = items.id AND status IS NULL AND parts.category = items.category"""
_CONFIDENCE = f"(SELECT min(confidence) {_SUGGESTED})"
_UNLABELLED = f"(SELECT count(*) {_OWN} AND status IS NULL)"
_PHOTO = "FROM photos WHERE photos.item = items.id"
_SHARED = "SELECT identity FROM photos WHERE identity IS NOT NULL GROUP BY identity HAVING count(*) > 1"

_STATUSES = {
    "Unsure": "unsure",
    "Has a note": "note != ''",
    "No caption": f"NOT EXISTS (SELECT 1 {CAPTIONS})",
    REMOVED: "removed",
}
_FIRST_ORDERS = {IMPORT_ORDER: "id", "Name": "name COLLATE NOCASE"}
_LAST_ORDERS = {
    "Split": "CASE split WHEN 'train' THEN 0 WHEN 'val' THEN 1 WHEN 'test' THEN 2 ELSE 3 END",
    "Caption": f"(SELECT text {CAPTIONS} ORDER BY position LIMIT 1) COLLATE NOCASE NULLS LAST",
    "Last changed": "revision DESC",
}


def _parts(project: Project) -> dict[str, object]:
    parts = project.parts()
    several = len({part.category for part in parts}) > 1
    return {f"{part.category} {part.name}" if several else part.name: part.id for part in parts}


def _with_part(project: Project, part: str) -> Condition:
    labelled, suggested = f"SELECT 1 {_LABELLED} AND part = ?", f"SELECT 1 {_SUGGESTED} AND suggestions.part = ?"
    return f"EXISTS ({labelled}) OR EXISTS ({suggested})", [part, part]


SHAPES = Listing(
    "points > 0",
    {
        "Has unnamed segments": f"{_UNLABELLED} > (SELECT count(*) {_SUGGESTED})",
        "Has suggestions": f"EXISTS (SELECT 1 {_SUGGESTED})",
        "Fully labelled": f"{_UNLABELLED} = 0",
        "Has confirmed labels": f"EXISTS (SELECT 1 {_OWN} AND status = 'confirmed')",
        **_STATUSES,
    },
    {
        **_FIRST_ORDERS,
        "Status": f"{_UNLABELLED} = 0, EXISTS (SELECT 1 {_OWN} AND status = 'confirmed')",
        "Least confident": f"{_CONFIDENCE} NULLS LAST",
        "Most parts": f"(SELECT count(DISTINCT part) {_LABELLED}) DESC",
        **_LAST_ORDERS,
    },
    (
        Facet("Part", _parts, _with_part),
        Facet(
            "Confidence",
            lambda _: {f"Suggestion under {limit:.0%}": limit for limit in (0.9, 0.75, 0.5, 0.25)},
            lambda _, limit: (f"{_CONFIDENCE} < ?", [limit]),
        ),
    ),
)
PHOTOS = Listing(
    "points = 0",
    {"File is missing": f"(SELECT length {_PHOTO}) = 0", **_STATUSES},
    _FIRST_ORDERS | _LAST_ORDERS,
    texts=("name", "note", f"(SELECT coalesce(identity, '') || ' ' || landmark {_PHOTO})"),
)
WITH_IDENTITIES = replace(
    PHOTOS,
    statuses={
        "No identity": f"(SELECT identity {_PHOTO}) IS NULL",
        "Shares an identity": f"(SELECT identity {_PHOTO}) IN ({_SHARED})",
        **PHOTOS.statuses,
    },
    orders={**_FIRST_ORDERS, "Identity": f"(SELECT identity {_PHOTO}) COLLATE NOCASE NULLS LAST", **_LAST_ORDERS},
)
