"""The actions that build a query from shapes and pictures, and that show it to an audience."""

from dataclasses import replace
from pathlib import Path

from partlens.search.results import Likeness
from partlens.shapes.turntable import FORMATS
from partlens.worker.requests import SaveTurntable
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Mode, choose_paths
from partlens_explorer.panels.saving import save_as
from partlens_explorer.panels.search.presentation import Presentation
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.searching import Searching

WORKSPACE = "Search"
_PICTURES = "Pictures (*.png *.jpg *.jpeg *.webp *.bmp *.gif *.tif *.tiff)"


def search_actions(shell: Shell, searching: Searching) -> list[Action]:
    def like_this() -> None:
        """With one part selected, only that part counts."""
        shape = shell.scene.shape
        assert shape is not None
        parts = {shape.segments[segment].part for segment in shell.scene.selected_segments}
        shell.show_workspace(WORKSPACE)
        searching.borrow(Likeness(shape.item.name, parts.pop() if len(parts) == 1 else None))

    def by_picture(paths: list[Path]) -> None:
        shell.show_workspace(WORKSPACE)
        searching.search(replace(searching.query, image=paths[0]))

    def save_turntable(path: Path) -> None:
        if item := shell.scene.item:
            request = SaveTurntable(shell.project.root, item.id, path)
            shell.jobs.start(request, "Drawing the turntable", lambda _: shell.notices.tell(f"Saved {path}"))

    return [
        Action(
            "like-this",
            "Find more like this",
            "Model/search",
            "Ctrl+Shift+M",
            "Search for shapes like the open one, or with a part like the selected one",
            like_this,
            "shape-plus-outline",
            enabled=lambda: shell.scene.item,
        ),
        Action(
            "by-picture",
            "Search by a picture…",
            "Model/search",
            "Ctrl+Alt+P",
            "Find shapes that look like a picture",
            lambda: choose_paths(shell, "Search by a picture", Mode.ExistingFile, by_picture, _PICTURES),
            "image-search-outline",
            enabled=lambda: shell.workspace == WORKSPACE and shell.scene.item,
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
            lambda: Presentation(shell, searching).showFullScreen(),
            "presentation-play",
            enabled=lambda: shell.scene.item,
        ),
        Action(
            "save-turntable",
            "Save a turntable animation…",
            "Model/search",
            "Shift+F11",
            "Save the open shape, turning, as GIF or WebP",
            lambda: save_as(shell, "Save the animation", list(FORMATS), save_turntable),
            enabled=lambda: shell.scene.item,
        ),
    ]
