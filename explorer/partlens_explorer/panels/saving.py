"""Asks where to save one file, and before replacing another."""

from collections.abc import Callable, Sequence
from pathlib import Path

from partlens_explorer.panels.dialogs import Mode, ask, choose_paths
from partlens_explorer.panels.shell import Shell


def save_as(shell: Shell, title: str, suffixes: Sequence[str], write: Callable[[Path], object]) -> None:
    """A name with none of the suffixes gets the first."""

    def save(path: Path) -> None:
        with shell.notices.reporting():
            write(path)

    def take(paths: list[Path]) -> None:
        path = paths[0] if paths[0].suffix.lower() in suffixes else paths[0].with_name(paths[0].name + suffixes[0])
        if path.exists():
            ask(shell, "Replace the file?", f"{path} already exists.", "Replace it", lambda: save(path))
        else:
            save(path)

    choose_paths(shell, title, Mode.AnyFile, take, " ".join(f"*{suffix}" for suffix in suffixes))
