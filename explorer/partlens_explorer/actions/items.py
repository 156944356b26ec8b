"""What can be done to a whole item."""

from partlens_explorer.actions.registry import Action
from partlens_explorer.state.item_edits import ItemEdits
from partlens_explorer.state.scene import Scene


def item_actions(edits: ItemEdits, scene: Scene) -> list[Action]:
    def is_open() -> bool:
        return scene.item is not None

    return [
        Action(
            "up",
            "Try the next up axis",
            "Item/stand",
            "U",
            "Stand the item on another side",
            edits.next_up,
            "axis-z-arrow",
            is_open,
        ),
        Action(
            "turn",
            "Turn by a quarter",
            "Item/stand",
            "T",
            "Turn the item until it faces the front",
            edits.turn,
            "rotate-right",
            is_open,
        ),
        Action(
            "orient-all",
            "Stand all listed items like this",
            "Item/stand",
            "Shift+U",
            "Give this orientation to every item that the browser lists",
            edits.orient_all,
            "expand-all-outline",
            is_open,
        ),
        Action(
            "category-all",
            "Give all listed items this category",
            "Item/stand",
            "Ctrl+Shift+U",
            "Give this category to every item that the browser lists",
            edits.categorise_all,
            "expand-all-outline",
            is_open,
        ),
        Action(
            "unsure",
            "Unsure",
            "Item/flags",
            "Q",
            "Flag this item for a second look",
            edits.toggle_unsure,
            "help-circle-outline",
            is_open,
            lambda: scene.item and scene.item.unsure,
        ),
        Action(
            "remove",
            "Remove the item",
            "Item/flags",
            "Del",
            "Leave this item out. The status filter Removed finds it again",
            lambda: edits.set_removed(True),
            "delete-outline",
            lambda: scene.item and not scene.item.removed,
        ),
        Action(
            "restore",
            "Restore the item",
            "Item/flags",
            "Del",
            "Bring this removed item back",
            lambda: edits.set_removed(False),
            "delete-restore",
            lambda: scene.item and scene.item.removed,
        ),
    ]
