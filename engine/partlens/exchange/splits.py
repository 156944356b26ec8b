"""Train, validation and test splits, from a table or from the shapes themselves."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from partlens.errors import InputError
from partlens.exchange.lookup import ItemLookup
from partlens.formats.tables import ITEM_HEADINGS, SPLIT_HEADINGS, SPLIT_SPELLINGS, read_table
from partlens.formats.text import plain
from partlens.project import Item, Project


def make_stable_splits(project: Project) -> int:
    """Give each item without a split one, about 80/10/10, and count them.

    It depends on the geometry alone, so it is the same in every project, and copies of a shape stay together.
    """
    items = project.items()
    known = {item.geometry: item.split for item in items if item.split}
    missing = {item: known.get(item.geometry, split_by_hash(item.geometry)) for item in items if not item.split}
    put_splits(project, missing, f"Split {len(missing):,} items")
    return len(missing)


def split_by_hash(digest: str) -> str:
    return {8: "val", 9: "test"}.get(int(digest, 16) % 10, "train")


def set_splits(project: Project, path: Path) -> tuple[int, list[str]]:
    """Apply a table of `item` and `split` as one undo step. Returns how many items it set, and the unknown names."""
    splits, unknown = read_splits(project, path)
    put_splits(project, splits, f"Set splits from {path.name}")
    return len(splits), unknown


def put_splits(project: Project, splits: Mapping[Item, str], summary: str) -> None:
    """As one undo step, if there is anything to set."""
    if splits:
        with project.edit(summary) as edit:
            for item, split in splits.items():
                edit.set_split(item, split)


def read_splits(
    project: Project, path: Path, headings: Sequence[str] = ITEM_HEADINGS
) -> tuple[dict[Item, str], list[str]]:
    find = ItemLookup(project.items())
    splits: dict[Item, str] = {}
    unknown = []
    for line, cells in read_table(path, {"item": headings, "split": SPLIT_HEADINGS}):
        item, split = find(cells["item"]), SPLIT_SPELLINGS.get(plain(cells["split"]))
        if item is None:
            unknown.append(cells["item"])
        elif split is None and cells["split"]:
            raise InputError(f"{path}, line {line}: '{cells['split']}' is not a split. Use train, val or test.")
        elif split and splits.setdefault(item, split) != split:
            raise InputError(f"{path}, line {line}: '{item.name}' is put in both {splits[item]} and {split}.")
    if not splits:
        raise InputError(f"{path} gives a split to none of the project's items.")
    return splits, list(dict.fromkeys(unknown))
