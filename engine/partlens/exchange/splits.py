"""Train, validation and test splits, from a table or from the shapes themselves."""

from pathlib import Path

from partlens.errors import InputError
from partlens.exchange.lookup import ItemLookup
from partlens.formats.tables import ITEM_HEADINGS, read_table
from partlens.formats.text import plain
from partlens.project import Item, Project

_SPELLINGS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def make_stable_splits(project: Project) -> int:
    """Give each item without a split one, about 80/10/10, and count them.

    It depends on the geometry alone, so it is the same in every project, and copies of a shape stay together.
    """
    items = project.items()
    known = {item.geometry: item.split for item in items if item.split}
    missing = [item for item in items if not item.split]
    if missing:
        with project.edit(f"Split {len(missing):,} items") as edit:
            for item in missing:
                by_hash = {8: "val", 9: "test"}.get(int(item.geometry, 16) % 10, "train")
                edit.set_split(item, known.get(item.geometry, by_hash))
    return len(missing)


def set_splits(project: Project, path: Path) -> tuple[int, list[str]]:
    """Apply a table of `item` and `split` as one undo step. Returns how many items it set, and the unknown names."""
    find = ItemLookup(project.items())
    splits: dict[Item, str] = {}
    unknown = []
    for line, cells in read_table(path, {"item": ITEM_HEADINGS, "split": ("split", "set", "subset")}):
        item, split = find(cells["item"]), _SPELLINGS.get(plain(cells["split"]))
        if item is None:
            unknown.append(cells["item"])
        elif split is None and cells["split"]:
            raise InputError(f"{path}, line {line}: '{cells['split']}' is not a split. Use train, val or test.")
        elif split and splits.setdefault(item, split) != split:
            raise InputError(f"{path}, line {line}: '{item.name}' is put in both {splits[item]} and {split}.")
    if not splits:
        raise InputError(f"{path} gives a split to none of the project's items.")
    with project.edit(f"Set splits from {path.name}") as edit:
        for item, split in splits.items():
            edit.set_split(item, split)
    return len(splits), list(dict.fromkeys(unknown))
