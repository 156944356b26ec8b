"""Commands that move data into and out of a project."""

import typer

app = typer.Typer()
