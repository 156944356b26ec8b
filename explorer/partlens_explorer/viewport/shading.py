"""Turns the scene's codes and depths into the picture.

Colours and the selection are looked up per pixel, so changing them never draws the points again.
"""

from typing import Any

import numpy as np
from PySide6.QtGui import QColor, QOpenGLContext
from PySide6.QtOpenGL import QOpenGLShader, QOpenGLShaderProgram, QOpenGLTexture, QOpenGLVertexArrayObject
from shiboken6 import VoidPtr

from partlens.geometry.render import GREY
from partlens.geometry.viewpoint import Viewpoint
from partlens_explorer.viewport.scene import FIRST_POINT_CODE, MESH_CODE, clipping, shader_source

_TABLE_WIDTH, _SELECTED, _LOCKED = 1 << 14, 255, 1  # as in picture.frag
_GL_TEXTURE0, _GL_TEXTURE_2D, _GL_TRIANGLES = 0x84C0, 0x0DE1, 0x0004
GL_DEPTH_TEST, GL_BLEND = 0x0B71, 0x0BE2


def ink(background: QColor) -> QColor:
    """The colour that stands out most from a background."""
    return QColor("#14161a" if background.lightnessF() > 0.5 else "white")


def _floor_mapping(viewpoint: Viewpoint, bounds: np.ndarray | None, device_pixels: float) -> np.ndarray:
    """(3, 3) homography from GL's pixels to the floor, on which the shape's footprint reaches from -1 to 1."""
    if bounds is None or viewpoint.eye[1] <= bounds[0, 1] + 0.01:
        return np.zeros((3, 3))
    (x, _, z), (width, _, length) = bounds.mean(axis=0), (bounds[1] - bounds[0]) / 2 + 0.04
    on_floor = np.column_stack([(width, 0, 0), (0, 0, length), (x, bounds[0, 1], z) - viewpoint.eye])
    # GL counts device pixels, and upwards.
    to_gl = np.array([[device_pixels, 0, 0], [0, -device_pixels, device_pixels * viewpoint.size[1]], [0, 0, 1]])
    return np.linalg.inv(to_gl @ viewpoint.matrix @ on_floor)


class Looks:
    """Each point's colour and whether it is selected or locked, in the layout of a texture."""

    def __init__(self, count: int) -> None:
        rows = -(-(FIRST_POINT_CODE + count) // _TABLE_WIDTH)
        self.table = np.zeros((rows, _TABLE_WIDTH, 4), np.uint8)
        by_code = self.table.reshape(-1, 4)
        by_code.view(np.uint32)[MESH_CODE:] = np.array([*GREY, 0], np.uint8).view(np.uint32)
        self._points = by_code[FIRST_POINT_CODE : FIRST_POINT_CODE + count]
        self._selected: np.ndarray | None = None
        self._locked: np.ndarray | None = None
        self.selecting = False
        self.changed = True

    def set_colours(self, colours: np.ndarray) -> None:
        for channel in range(3):  # several times quicker than all three at once
            self._points[:, channel] = colours[:, channel]
        self.changed = True

    def set_selection(self, mask: np.ndarray | None) -> None:
        self._selected = mask
        self.selecting = mask is not None and bool(mask.any())
        self._mark()

    def set_locked(self, mask: np.ndarray | None) -> None:
        self._locked = mask
        self._mark()

    def _mark(self) -> None:
        marks = np.zeros(len(self._points), np.uint8)
        for mask, mark in ((self._selected, _SELECTED), (self._locked, _LOCKED)):
            if mask is not None:
                marks |= mask * np.uint8(mark)
        self._points[:, 3] = marks
        self.changed = True


class Shading:
    """Make, use and release it with one GL context current."""

    def __init__(self) -> None:
        self._programs: dict[str, QOpenGLShaderProgram] = {}
        self._texture = QOpenGLTexture(QOpenGLTexture.Target.Target2D)
        self._vertices = QOpenGLVertexArrayObject()
        self._vertices.create()

    def release(self) -> None:
        self._programs.clear()
        self._texture.destroy()
        self._vertices.destroy()

    def paint(
        self,
        scene_textures: tuple[int, int],
        looks: Looks,
        background: QColor,
        viewpoint: Viewpoint,
        *,
        bounds: np.ndarray | None,
        radius: float,
        pixel: float,
        stride: int,
        fine: bool,
        smooth: bool,
    ) -> None:
        """Fill the bound framebuffer. The scene has `stride` squared samples a pixel; `smooth` uses them all."""
        gl = QOpenGLContext.currentContext().functions()
        gl.glActiveTexture(_GL_TEXTURE0)
        self._upload(looks)
        program = self._program(STRIDE=stride, SAMPLES=stride if smooth else 1, FINE=fine, SELECTING=looks.selecting)
        program.bind()
        textures = zip(("codes", "depths", "looks"), (*scene_textures, self._texture.textureId()), strict=True)
        for unit, (name, texture) in enumerate(textures):
            gl.glActiveTexture(_GL_TEXTURE0 + unit)
            gl.glBindTexture(_GL_TEXTURE_2D, texture)
            gl.glUniform1i(program.uniformLocation(name), unit)
        for name, number in {"focalLength": viewpoint.focal_length * pixel, "radius": radius, "pixel": pixel}.items():
            gl.glUniform1f(program.uniformLocation(name), number)
        gl.glUniform2f(program.uniformLocation("clipping"), *clipping(viewpoint))
        for name, colour in {"background": background, "outline": ink(background)}.items():
            gl.glUniform3f(program.uniformLocation(name), colour.redF(), colour.greenF(), colour.blueF())
        to_floor = _floor_mapping(viewpoint, bounds, pixel / stride)
        for name, row in zip(("floorAcross", "floorAlong", "floorScale"), to_floor.tolist(), strict=True):
            gl.glUniform3f(program.uniformLocation(name), *row)
        gl.glDisable(GL_DEPTH_TEST)
        gl.glDisable(GL_BLEND)
        self._vertices.bind()
        gl.glDrawArrays(_GL_TRIANGLES, 0, 3)
        self._vertices.release()
        program.release()
        gl.glActiveTexture(_GL_TEXTURE0)

    def _upload(self, looks: Looks) -> None:
        texture = self._texture
        if not texture.isStorageAllocated() or texture.height() != len(looks.table):
            texture.destroy()
            texture.setFormat(QOpenGLTexture.TextureFormat.RGBA8_UNorm)
            texture.setSize(_TABLE_WIDTH, len(looks.table))
            texture.allocateStorage()
            looks.changed = True
        if looks.changed:
            pixels: Any = VoidPtr(looks.table)  # type: ignore[arg-type]
            texture.setData(QOpenGLTexture.PixelFormat.RGBA, QOpenGLTexture.PixelType.UInt8, pixels)
            looks.changed = False

    def _program(self, **definitions: int) -> QOpenGLShaderProgram:
        header = "#version 150\n" + "".join(f"#define {name} {value:d}\n" for name, value in definitions.items())
        if header not in self._programs:
            program = self._programs[header] = QOpenGLShaderProgram()
            program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Vertex, shader_source("picture.vert"))
            program.addShaderFromSourceCode(
                QOpenGLShader.ShaderTypeBit.Fragment, header + shader_source("picture.frag")
            )
            if not program.link():
                raise RuntimeError(f"The 3D view's shader does not build: {program.log()}")
        return self._programs[header]
