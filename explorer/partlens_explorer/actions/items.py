"""What can be done to a whole item, and undone."""

from collections.abc import Callable

from partlens_explorer.actions.registry import Action
from partlens_explorer.state.document import Document
from partlens_explorer.state.item_edits import ItemEdits, ShapeEdits
from partlens_explorer.state.scene import Scene


def history_actions(document: Document, open_item: Callable[[int], object]) -> list[Action]:
    def show_what_changed(items: list[int]) -> None:
        if len(items) == 1 and not document.project.item(items[0]).removed:
            open_item(items[0])

    document.reverted.connect(show_what_changed)
    history = document.project.history
    return [
        Action("undo", "Undo", "Edit", "Ctrl+Z", "Take back your last edit", document.undo, "undo", history.next_undo),
        Action(
            "redo",
            "Redo",
            "Edit",
            "Ctrl+Shift+Z | Ctrl+Y",
            "Make the edit again",
            document.redo,
            "redo",
            history.next_redo,
        ),
    ]


def shape_actions(edits: ShapeEdits, scene: Scene) -> list[Action]:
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
    ]


def flag_actions(edits: ItemEdits) -> list[Action]:
    current = edits.current
    return [
        Action(
            "unsure",
            "Unsure",
            "Item/flags",
            "Q",
            "Flag this item for a second look",
            edits.toggle_unsure,
            "help-circle-outline",
            lambda: current.item,
            lambda: current.item and current.item.unsure,
        ),
        Action(
            "remove",
            "Remove the item",
            "Item/flags",
            "Del",
            "Leave this item out. The status filter Removed finds it again",
            lambda: edits.set_removed(True),
            "delete-outline",
            lambda: current.item and not current.item.removed,
        ),
        Action(
            "restore",
            "Restore the item",
            "Item/flags",
            "Del",
            "Bring this removed item back",
            lambda: edits.set_removed(False),
            "delete-restore",
            lambda: current.item and current.item.removed,
        ),
    ]
