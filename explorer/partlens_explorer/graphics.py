"""Asking for OpenGL, and what this computer has, before a window depends on it."""

from PySide6.QtGui import QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from partlens.errors import PartlensError

_RENDERER, _VERSION = 0x1F01, 0x1F02


def prepare_gl() -> None:
    """Ask for the OpenGL that VTK needs. Call it before the QApplication exists."""
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface.setVersion(3, 2)
    QSurfaceFormat.setDefaultFormat(surface)


def describe_gl() -> str:
    """The version and the renderer. Call it after `prepare_gl`, once the application exists."""
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not context.create() or not context.makeCurrent(surface) or context.format().version() < (3, 2):
        raise PartlensError("OpenGL 3.2 is not available, so 3D cannot be shown. 'partlens doctor' says what to do.")
    found = ", ".join(context.functions().glGetString(name) for name in (_VERSION, _RENDERER))
    context.doneCurrent()
    return found
