"""Commands that suggest parts and find wrong labels."""

import typer

app = typer.Typer()
