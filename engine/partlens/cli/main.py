"""The `partlens` command. Commands import the engine when they run, so that `--help` is quick."""

import io
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from partlens.cli import (
    building,
    concepts,
    exchange,
    labelling,
    landmarks,
    learning,
    overview,
    photos,
    searching,
    segmenting,
    teams,
    upkeep,
)
from partlens.cli.common import note
from partlens.errors import PartlensError, explaining_sqlite

_PANELS = {
    "Every kind of collection": "demo import info label split review train eval search captions-for export",
    "Shapes": "map build describe taxonomy category sources health inspect turntable",
    "Landmarks": "commons reconstruct concepts segment",
    "Photos": "inspect-photo",
    "Models": "recipes runs apply fetch",
    "History and teams": "history undo redo batch edits merge conflicts",
    "Upkeep": "backup check doctor",
}
_PANEL_OF = {name: panel for panel, names in _PANELS.items() for name in names.split()}


class _InPanels(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        for name, command in self.commands.items():
            command.rich_help_panel = _PANEL_OF.get(name)  # type: ignore[attr-defined]
        return [name for name in dict.fromkeys([*_PANEL_OF, *self.commands]) if name in self.commands]


app = typer.Typer(
    cls=_InPanels,
    help="See, correct, train and search collections of 3D shapes, landmarks or photos.",
    epilog="Start with 'partlens demo', or 'partlens import my-project FILES'. 'partlens-explorer' opens the window.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (
    overview,
    exchange,
    landmarks,
    labelling,
    concepts,
    segmenting,
    building,
    learning,
    searching,
    photos,
    teams,
    upkeep,
):
    app.add_typer(commands.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may hold letters that the console lacks
    try:
        with explaining_sqlite():
            app()
    except (PartlensError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(1)
