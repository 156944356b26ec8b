"""Commands that make views and descriptions."""

import typer

app = typer.Typer()
