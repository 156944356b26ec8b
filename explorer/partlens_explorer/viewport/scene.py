"""The geometry in VTK. It is drawn in codes that number the points, not in colours; `shading` colours the result."""

from importlib.resources import files

import numpy as np
import pyvista
from vtkmodules.vtkRenderingCore import vtkActor, vtkPointGaussianMapper, vtkPolyDataMapper, vtkRenderer

from partlens.geometry import detail
from partlens.geometry.viewpoint import FIELD_OF_VIEW, Viewpoint

MESH_CODE, FIRST_POINT_CODE = 1, 2
_DEPTH_BEHIND_TARGET = 200.0  # diagonals; room for a reconstruction's farthest points
_MOST_SPHERES, _MOST_FEATURES = 25_000, 100_000  # a reconstruction's are small, and so cheaper
_WIDEST_SQUARE = 12  # logical pixels; wider ones would only slow the drawing of a cloud seen from close by


def shader_source(name: str) -> str:
    return (files(__package__) / "shaders" / name).read_text(encoding="utf-8")


def clipping(viewpoint: Viewpoint) -> tuple[float, float]:
    """The a and b of `1 / depth = a + b * value`, for a value in the depth buffer."""
    return 1 / viewpoint.near, 1 / _far(viewpoint) - 1 / viewpoint.near


def _far(viewpoint: Viewpoint) -> float:
    return float(np.linalg.norm(viewpoint.eye)) + _DEPTH_BEHIND_TARGET


class Scene:
    def __init__(self) -> None:
        self.renderer = vtkRenderer()
        self.renderer.SetBackground(0, 0, 0)
        self.renderer.SetBackgroundAlpha(0)
        self.renderer.GetCullers().RemoveAllItems()
        self._radius = 0.0
        self.bounds: np.ndarray | None = None
        self.mesh_fits = True
        self.features = False  # the points are a reconstruction's, which need not close into a surface
        self.layer_count = 1
        self._points = np.empty((0, 3), np.float32)
        self._layers: list[vtkActor] = []
        self._mesh: vtkActor | None = None

    @property
    def sparse(self) -> bool:
        """Whether there are few enough points to draw each as a sphere."""
        return len(self._points) <= (_MOST_FEATURES if self.features else _MOST_SPHERES)

    @property
    def radius(self) -> float:
        """Of a splat. They shrink to let a mesh show between them."""
        return self._radius * (0.45 if self._mesh is not None and self.mesh_fits else 1)

    def set_points(self, points: np.ndarray, spacing: float, body: np.ndarray) -> None:
        """`body` is some of the points: those that stand on the floor's shadow."""
        for layer in self._layers:
            self.renderer.RemoveActor(layer)
        self._points, self._layers = points, []
        self._radius, self.layer_count = detail.splat_radius(spacing), detail.layer_count(len(points))
        self.bounds = np.array([body.min(axis=0), body.max(axis=0)]) if len(body) else None

    def set_mesh(self, vertices: np.ndarray | None, faces: np.ndarray | None) -> None:
        if self._mesh is not None:
            self.renderer.RemoveActor(self._mesh)
        self._mesh = None
        if vertices is not None and faces is not None:
            self._mesh = self._add(vtkPolyDataMapper(), pyvista.PolyData.from_regular_faces(vertices, faces), "mesh")

    def stage(self, viewpoint: Viewpoint, pixel: float, layers: range, fatten: float = 1.0) -> None:
        """Have the next render draw these layers: afresh if the first is among them, else on top of what is there."""
        camera = self.renderer.GetActiveCamera()
        camera.SetPosition(*viewpoint.eye)
        camera.SetFocalPoint(*viewpoint.target)
        camera.SetViewUp(*viewpoint.camera.axes[1])
        camera.SetViewAngle(FIELD_OF_VIEW)
        camera.SetClippingRange(viewpoint.near, _far(viewpoint))
        self.renderer.SetErase(layers.start == 0)
        if self._mesh is not None:
            self._mesh.SetVisibility(layers.start == 0 and self.mesh_fits)

        while len(self._points) and len(self._layers) < layers.stop:
            self._layers.append(self._layer(len(self._layers)))
        widest = viewpoint.size[1] if self.sparse and not self.features else _WIDEST_SQUARE
        for number, layer in enumerate(self._layers):
            layer.SetVisibility(number in layers)
            if number in layers:
                uniforms = layer.GetShaderProperty().GetVertexCustomUniforms()
                uniforms.SetUniformf("radius", self.radius * fatten)
                uniforms.SetUniformf("focalLength", viewpoint.focal_length * pixel)
                uniforms.SetUniformf("widest", widest * pixel)
                uniforms = layer.GetShaderProperty().GetFragmentCustomUniforms()
                uniforms.SetUniformf("radius", self.radius * fatten)
                uniforms.SetUniform2f("clipping", clipping(viewpoint))

    def _layer(self, number: int) -> vtkActor:
        rows = detail.layer_rows(len(self._points), number)
        points = pyvista.PolyData()
        points.points = self._points.take(rows, axis=0)  # GL draws nothing for a NaN
        points.point_data["codes"] = (rows + FIRST_POINT_CODE).astype("<u4").view(np.uint8).reshape(-1, 4)
        mapper = vtkPointGaussianMapper()  # at a scale of 0 it draws plain points, and needs no cells
        mapper.SetScaleFactor(0)
        mapper.EmissiveOff()
        mapper.SetColorModeToDirectScalars()
        actor = self._add(mapper, points, "spheres" if self.sparse else "squares")
        actor.GetShaderProperty().SetVertexShaderCode(shader_source("points.vert"))
        return actor

    def _add(self, mapper: vtkPolyDataMapper, data: pyvista.PolyData, shader: str) -> vtkActor:
        mapper.SetInputData(data)
        mapper.SetVBOShiftScaleMethod(0)  # the points are centred already
        actor = vtkActor()
        actor.SetMapper(mapper)
        actor.ForceOpaqueOn()  # a code's fourth byte is no opacity
        actor.GetProperty().LightingOff()
        actor.GetShaderProperty().SetFragmentShaderCode(shader_source(f"{shader}.frag"))
        self.renderer.AddActor(actor)
        return actor
