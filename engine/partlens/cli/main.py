"""The `partlens` command. Commands import the engine when they run, so that `--help` is quick."""

import io
import sys

import typer

from partlens.cli import (
    building,
    concepts,
    exchange,
    labelling,
    landmarks,
    learning,
    overview,
    searching,
    segmenting,
    teams,
    upkeep,
)
from partlens.cli.common import note
from partlens.errors import PartlensError, explaining_sqlite

app = typer.Typer(
    help="See, correct, train and search the parts of 3D shapes.",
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
