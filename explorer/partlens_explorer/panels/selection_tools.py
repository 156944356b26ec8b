"""The selection tools over the 3D view."""

from PySide6.QtCore import Qt

from partlens_explorer.panels.shell import Shell


def install(shell: Shell) -> None:
    def select_segment(row: int, _modifiers: Qt.KeyboardModifier) -> None:
        shape = shell.scene.shape
        shell.scene.select_segments([int(shape.point_segments[row])] if shape and row >= 0 else [])

    shell.view.clicked.connect(select_segment)
