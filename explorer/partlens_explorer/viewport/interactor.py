"""pyvistaqt's GL widget, without the package's plotters: they load Matplotlib, a fifth of the time to open."""

import sys
from importlib.util import find_spec, module_from_spec

import vtkmodules.vtkInteractionStyle  # these two register the classes behind VTK's abstract ones
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401

__all__ = ["QVTKRenderWindowInteractor"]

_spec = None if "pyvistaqt" in sys.modules else find_spec("pyvistaqt")
if _spec:
    sys.modules["pyvistaqt"] = module_from_spec(_spec)  # the package, with its __init__ not run
try:
    from pyvistaqt.rwi import QVTKRenderWindowInteractor
finally:
    if _spec:
        del sys.modules["pyvistaqt"]  # so that whoever imports it later gets all of it
