"""The actions that build a query from items and pictures, and that show it to an audience."""

from dataclasses import replace
from pathlib import Path

from partlens.formats.images import SUFFIXES
from partlens.search.results import Likeness
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Mode, choose_paths
from partlens_explorer.panels.search.presentation import MakeShowcase, Presentation
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.searching import Searching

WORKSPACE = "Search"
_PICTURES = f"Pictures ({' '.join('*' + suffix for suffix in SUFFIXES)})"


def search_actions(shell: Shell, searching: Searching, showcase: MakeShowcase) -> list[Action]:
    noun = shell.traits.noun

    def like_this() -> None:
        """With one part selected, only that part counts."""
        item, shape = shell.current.item, shell.scene.shape
        assert item is not None
        parts = (
            {shape.segments[each].part for each in shell.scene.selected_segments} if shape and item.points else set()
        )
        shell.show_workspace(WORKSPACE)
        searching.borrow(Likeness(item.name, parts.pop() if len(parts) == 1 else None))

    def present() -> None:
        shell.show_workspace(WORKSPACE)
        Presentation(shell, searching, showcase(shell, searching)).showFullScreen()

    def by_picture(paths: list[Path]) -> None:
        shell.show_workspace(WORKSPACE)
        searching.search(replace(searching.query, image=paths[0]))

    return [
        Action(
            "like-this",
            "Find more like this",
            "Model/search",
            "Ctrl+Shift+M",
            f"Search for {noun}s like the open one"
            + ", or with a part like the selected one" * (shell.current is shell.scene),
            like_this,
            "shape-plus-outline",
            enabled=lambda: shell.current.item,
        ),
        Action(
            "by-picture",
            "Search by a picture…",
            "Model/search",
            "Ctrl+Alt+P",
            f"Find {noun}s that look like a picture",
            lambda: choose_paths(shell, "Search by a picture", Mode.ExistingFile, by_picture, _PICTURES),
            "image-search-outline",
            enabled=lambda: shell.workspace == WORKSPACE and shell.current.item,
        ),
        Action(
            "save-query",
            "Save the query",
            "Model/search",
            "F3",
            "Keep this query for the presentation, or forget it again",
            searching.toggle_saved,
            "star-outline",
            enabled=lambda: searching.query and not searching.query.image,
            checked=lambda: searching.query in searching.saved(),
        ),
        Action(
            "present",
            "Present",
            "Model/search",
            "F11",
            "Search on the full screen, where nothing can be edited",
            present,
            "presentation-play",
            enabled=lambda: shell.current.item,
        ),
    ]
