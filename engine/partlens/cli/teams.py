"""Commands that share, merge and back up people's work."""

import typer

app = typer.Typer()
