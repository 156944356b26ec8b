"""Commands that train, score and search."""

import typer

app = typer.Typer()
