"""Using a landmark's window, and reading what it draws."""

import numpy as np
from PySide6.QtWidgets import QApplication

from partlens.landmarks.grids import packed
from partlens.landmarks.reconstruction import read_reconstruction
from partlens.landmarks.segmentation import POINTS_AT_ONCE, lifted_entries
from partlens.landmarks.sources import source_of
from partlens_explorer.viewport.scene import FIRST_POINT_CODE
from support.window import click


def plain_point(window):
    """A point with a long track, which no camera covers."""
    view, lengths = window.view, window.stage.tour.site.loaded.reconstruction.track_lengths
    return next(
        row for row in np.argsort(-lengths) if view.frusta.at(view.picker, view.position_of(row).toTuple()) is None
    )


def click_camera(window):
    """Clicks the last camera that is in plain sight, and answers with its number."""
    view = window.view
    for camera in reversed(range(len(view.frusta.pyramids))):
        at = view.frusta.position_of(view.picker, camera).toPoint()
        if view.rect().contains(at) and view.frusta.at(view.picker, at.toTuple()) == camera:
            click(view, at)
            return camera
    raise AssertionError("no camera is in sight")


def click_card(grid, row):
    grid.scrollTo(grid.model().index(row))
    click(grid.viewport(), grid.visualRect(grid.model().index(row)).center())


def drawn_colours(window):
    QApplication.processEvents()
    table = window.view.canvas.looks.table.reshape(-1, 4)
    return table[FIRST_POINT_CODE : FIRST_POINT_CODE + window.scene.item.points, :3].astype(int)


def lift_by_height(project, item):
    """Stands in for a model's answer: the first concept, the surer the higher a point is. Returns the confidence."""
    model, source = read_reconstruction(project, item), source_of(project)
    ranks = model.frame.apply(model.cloud.points)[:, 1].argsort().argsort()
    chances = np.zeros((item.points, len(source.owners)), np.float16)
    chances[:, source.owners.index(0)] = (ranks + 1) / item.points
    kind, keys = lifted_entries(project, item, source)
    chunks = np.split(chances, range(POINTS_AT_ONCE, item.points, POINTS_AT_ONCE))
    project.cache.put(kind, dict(zip(keys, map(packed, chunks), strict=True)))
    return chances.max(axis=1).astype(np.float32)
