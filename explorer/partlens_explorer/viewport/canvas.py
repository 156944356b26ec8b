"""The GL widget: a quick draft while the camera moves, then every point, a layer at a time."""

import math
import time

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget
from vtkmodules.vtkCommonCore import vtkCommand

from partlens.geometry.viewpoint import Viewpoint
from partlens_explorer.viewport.interactor import QVTKRenderWindowInteractor
from partlens_explorer.viewport.scene import Scene
from partlens_explorer.viewport.shading import GL_BLEND, GL_DEPTH_TEST, Looks, Shading

_REST_MS = 250  # after the last change
_FRAME_SECONDS = 0.02  # for the points of one draft, or of one step towards full detail
_GL_PROGRAM_POINT_SIZE, _GL_SCISSOR_TEST = 0x8642, 0x0C11


class Canvas(QVTKRenderWindowInteractor):
    """Takes no input, so VTK never sees a key, a click or a dropped file."""

    completed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setUpdateBehavior(self.UpdateBehavior.PartialUpdate)  # keeps the picture under a changing overlay
        self.scene = Scene()
        self.looks = Looks(0)
        self.background = QColor("white")
        self.viewpoint = Viewpoint()
        self._shading: Shading | None = None
        self._moving = self._draft = self._smooth = self._shaded = self._closed = False
        self._layers_drawn = 0
        self._layers_a_frame = 1
        self._steps = QTimer(self, singleShot=True)
        self._steps.timeout.connect(self._refine)

        window = self.GetRenderWindow()
        window.SetMultiSamples(0)  # codes cannot be averaged
        window.SwapBuffersOff()  # they are not for showing either
        window.AddRenderer(self.scene.renderer)
        state = window.GetState()

        def draw_codes_as_they_are(*_: object) -> None:
            state.vtkglDisable(GL_BLEND)
            state.vtkglEnable(GL_DEPTH_TEST)
            state.vtkglEnable(_GL_PROGRAM_POINT_SIZE)

        self.scene.renderer.AddObserver(vtkCommand.StartEvent, draw_codes_as_they_are)

    @property
    def complete(self) -> bool:
        """Whether every point has been drawn, at full quality."""
        return self._smooth and self._shaded

    def show_points(self, points: np.ndarray, spacing: float, body: np.ndarray) -> None:
        self.scene.set_points(points, spacing, body)
        self._layers_a_frame = 1
        self.redraw()

    def redraw(self, moving: bool = False) -> None:
        """Draw the points again, because they or the viewpoint have changed."""
        self._moving, self._draft, self._layers_drawn = moving, True, 0
        self.reshade()

    def reshade(self) -> None:
        """Colour the points that have been drawn again."""
        self._smooth = self._shaded = False
        self._steps.stop()
        self.update()

    def close(self) -> bool:
        self._closed = True
        self._steps.stop()
        self._release_shading()
        return super().close()

    def initializeGL(self) -> None:
        if self._closed:  # before it was ever drawn
            return
        super().initializeGL()
        self._shading = Shading()
        self.context().aboutToBeDestroyed.connect(self._release_shading)
        self.redraw()

    def resizeGL(self, width: int, height: int) -> None:
        self.redraw(moving=True)

    def paintGL(self) -> None:
        if self._shading is None or self._shaded:
            return
        self._shaded = True
        if not self._draft and self._layers_drawn < self.scene.layer_count:  # half a cloud is worse than a draft
            self._draft, self._layers_drawn = True, 0
        if not self._layers_drawn:
            self._draw_layers()
        framebuffer = self.GetRenderWindow().GetRenderFramebuffer()
        textures = framebuffer.GetColorAttachmentAsTextureObject(0), framebuffer.GetDepthAttachmentAsTextureObject()
        self.makeCurrent()
        gl = self.context().functions()
        gl.glViewport(0, 0, *self._device_size())
        gl.glDisable(_GL_SCISSOR_TEST)
        self._shading.paint(
            (textures[0].GetHandle(), textures[1].GetHandle()),
            self.looks,
            self.background,
            self.viewpoint,
            bounds=self.scene.bounds,
            radius=self.scene.radius * self._fatten(self._layers_drawn),
            pixel=self._pixel,
            stride=self._samples,
            fine=not self._moving,
            smooth=self._smooth,
        )
        if not self._smooth:
            self._steps.start(_REST_MS)

    @property
    def _samples(self) -> int:
        """Per side of a device pixel. A dense screen has no need of more than one."""
        return 2 if self.scene.sparse and not self._draft and self.devicePixelRatioF() < 1.5 else 1

    @property
    def _pixel(self) -> float:
        """VTK's pixels across one of Qt's logical pixels."""
        return self.devicePixelRatioF() * self._samples

    def _device_size(self) -> tuple[int, int]:
        size = self.size() * self.devicePixelRatioF()
        return size.width(), size.height()

    def _fatten(self, layers: int) -> float:
        """A draft's fewer points are larger, so that the surface stays closed."""
        return math.sqrt(self.scene.layer_count / layers) if self._draft else 1.0

    def _draw_layers(self) -> None:
        layers = range(self._layers_drawn, min(self._layers_drawn + self._layers_a_frame, self.scene.layer_count))
        self.scene.stage(self.viewpoint, self._pixel, layers, self._fatten(len(layers)))
        window = self.GetRenderWindow()
        window.SetSize(*(side * self._samples for side in self._device_size()))
        window.GetShaderCache().ReleaseCurrentShader()  # VTK cannot know that `Shading` has bound another
        started = time.perf_counter()
        window.Render()
        window.WaitForCompletion()
        self._layers_a_frame = max(1, int(len(layers) * _FRAME_SECONDS / (time.perf_counter() - started)))
        self._layers_drawn = layers.stop

    def _refine(self) -> None:
        """One step towards full detail. The draft stays on the screen until the last."""
        if self._shading is None:
            return
        if self._draft:
            self._moving, self._draft, self._layers_drawn = False, False, 0
        if self._layers_drawn < self.scene.layer_count:
            self._draw_layers()
            self._steps.start(0)
            return
        self._smooth, self._shaded = True, False
        self.update()
        self.completed.emit()

    def _release_shading(self) -> None:
        if self._shading is not None:
            self.makeCurrent()
            self._shading.release()
            self._shading = None
