"""The 3D view: the only code that touches PyVista or VTK."""

from partlens_explorer.viewport.gestures import Drag
from partlens_explorer.viewport.view import CloudView

__all__ = ["CloudView", "Drag"]
