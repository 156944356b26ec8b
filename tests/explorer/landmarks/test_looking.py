import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from partlens.cloud import Cloud
from partlens.exchange.options import ImportOptions
from partlens.formats.images import decode
from partlens.landmarks.importing import import_landmarks
from partlens.landmarks.reconstruction import add_reconstruction, read_reconstruction, reconstructions_in
from partlens.project.photos import NewPhoto, add_photos, photo_bytes, photo_of
from partlens_explorer.panels.browser import Browser
from partlens_explorer.panels.landmarks.label_tab import LabelTab
from partlens_explorer.panels.landmarks.place import PlaceTab
from partlens_explorer.state.landmark_crops import Sighting, cut
from support.landmark_window import click_camera, click_card, drawn_colours, lift_by_height, plain_point
from support.strokes import drag
from support.window import click, press, texts


def in_picture(window, points):
    x, y, _ = window.view.viewpoint.project(points)
    return (x >= 0) & (x <= window.view.width()) & (y >= 0) & (y <= window.view.height())


def test_a_clicked_point_lists_its_photos_and_a_crop_leads_through_its_camera(qtbot, window, site):
    model, grid = site.loaded.reconstruction, window.findChild(LabelTab).point.grid
    click(window.view, window.view.position_of(plain_point(window)))
    seeing = model.photos[model.observations.views[model.observations.points == site.point]]
    names = grid.model().stringList()
    assert sorted(names) == sorted(window.project.item(photo).name for photo in seeing) and len(names) >= 2
    qtbot.waitUntil(lambda: window.stage.tour.crops.get(names[1], (9, 9)) is not None)

    click_card(grid, 1)
    assert window.photo.item.name == names[1] and window.stage.photo.isVisible() and not window.view.isVisible()
    click(window.stage.back)
    assert window.view.isVisible() and grid.model().stringList() == names
    press("Esc")
    assert site.point is None and not grid.isVisible()


@pytest.mark.parametrize("place", [(0.5, 0.4), (0.01, 0.99)])
def test_a_crop_shows_the_photo_around_its_place_also_at_the_edge(cathedrals, place):
    photo = photo_of(cathedrals, cathedrals.items()[0])
    whole = decode(photo_bytes(cathedrals, photo))
    crop = cut(photo_bytes(cathedrals, photo), Sighting(photo.item.id, place, 0.25), (whole.width // 4, 60))
    left, top = np.multiply(place, whole.size) - np.multiply(crop.place, crop.image.size().toTuple())
    pixels = np.asarray(crop.image.constBits()).reshape(crop.image.height(), -1, 4)[..., 2::-1]
    box = left, top, left + pixels.shape[1], top + len(pixels)
    expected = whole.transform(crop.image.size().toTuple(), Image.Transform.EXTENT, box, Image.Resampling.BILINEAR)
    assert np.abs(pixels - np.asarray(expected, float)).mean() < 2
    assert (crop.place == pytest.approx((0.5, 0.5))) == (place[0] == 0.5)


def test_a_camera_or_a_card_is_looked_through_and_escape_returns_to_the_same_view(window, site):
    drag(window.view, [(300, 100), (320, 104)])
    before = window.view.viewpoint
    view = click_camera(window)
    assert site.through and window.photo.item.id == site.loaded.reconstruction.photos[view]
    press("Esc")
    assert not site.through and window.view.viewpoint == before and window.view.frusta.current == view
    click_card(window.findChild(Browser).grid, 0)
    assert site.through and window.photo.item.name == window.catalogue.names[0]


def test_the_chooser_and_the_open_photo_follow_each_other(qtbot, window, site, cathedrals):
    listed, chooser = reconstructions_in(cathedrals), window.stage.chooser
    chooser.landmark.setFocus()
    press("Down")
    assert window.scene.item.id == listed[2].item.id and site.view is not None
    assert [chooser.reconstruction.itemText(place) for place in (0, 1)] == [each.item.name for each in listed[2:]]
    press("Esc", "N")
    assert window.scene.item.id == listed[3].item.id
    window.pick_item(window.catalogue.names[0])
    assert window.scene.item.id == listed[0].item.id and chooser.landmark.currentText() == listed[0].landmark


def test_a_removed_reconstruction_comes_back_into_sight_with_undo(window, site, cathedrals):
    item = window.scene.item
    press("Ctrl+Shift+Del")
    assert len(reconstructions_in(cathedrals)) == 3 and window.scene.item.id != item.id
    press("T", "Ctrl+Z")
    assert window.scene.item.id == item.id and window.view.isVisible() and len(site.reconstructions) == 4


def test_far_outliers_do_not_shrink_the_building(open_window, cathedrals):
    model = read_reconstruction(cathedrals, reconstructions_in(cathedrals)[0].item)
    points = model.cloud.points.copy()
    points[::200] *= 300
    photos = [cathedrals.item(photo) for photo in model.photos]
    item = add_reconstruction(cathedrals, "strays", "x", Cloud(points), model.cameras, photos, model.observations)
    window = open_window(cathedrals.root)
    window.stage.tour.site.choose(item.id)
    building = np.delete(window.scene.shape.points, np.s_[::200], axis=0)
    assert in_picture(window, building).mean() > 0.97
    assert np.subtract(*np.percentile(window.view.viewpoint.project(building)[1], [99, 1])) > window.view.height() / 3


def test_an_interior_is_cut_open_and_what_is_cut_away_cannot_be_selected(window):
    assert not window.view.is_cut
    press("N", "B", "X")
    whole_view = [(9, 9), (200, 200), (window.view.width() - 9, window.view.height() - 9)]
    drag(window.view, whole_view)
    depths, selection = window.view.viewpoint.project(window.scene.shape.points)[2], window.scene.selection
    assert window.view.is_cut and 0.2 < selection.mean() < 0.8
    assert depths[selection].min() > np.median(depths[~selection])
    press("O")
    drag(window.view, whole_view)
    assert window.scene.selection.mean() > 0.95


def test_phi_is_live_and_says_what_is_left_unlabelled(open_window, cathedrals):
    confidence = lift_by_height(cathedrals, reconstructions_in(cathedrals)[0].item)
    window = open_window(cathedrals.root)
    slider = window.stage.slider
    QApplication.processEvents()
    for target in (0.3, 0.8):
        start = slider.value() / 100 * (slider.width() - 12) + 6, slider.height() / 2
        drag(slider, [start, (target * slider.width(), start[1])])
        QApplication.processEvents()
        phi, colours = slider.value() / 100, drawn_colours(window)
        assert phi == pytest.approx(target, abs=0.04)
        assert np.array_equal(np.ptp(colours, axis=1) == 0, confidence <= np.float32(phi))
        assert window.stage.unlabelled.text() == f"{(confidence <= phi).mean():.0%} unlabelled"
    press(".")
    assert slider.value() == round(100 * phi) + 5
    assert "From CLIP." in texts(window.stage.legend) and not window.jobs.engines


def test_the_other_colourings_show_the_photos_colours_the_confidence_and_the_tracks(open_window, cathedrals):
    item = reconstructions_in(cathedrals)[0].item
    confidence, model = lift_by_height(cathedrals, item), read_reconstruction(cathedrals, item)
    window = open_window(cathedrals.root)
    press("Alt+1")
    assert np.array_equal(drawn_colours(window), model.cloud.colours)
    press("Alt+3")
    sure = confidence > 0.5
    assert np.corrcoef(drawn_colours(window)[sure, 1], confidence[sure])[0, 1] > 0.9
    press("C")
    assert np.corrcoef(drawn_colours(window)[:, 0], np.log(model.track_lengths))[0, 1] > 0.9
    assert "photos see the point" in texts(window.stage.legend)


def test_in_search_a_photo_is_shown_by_its_place(window, site, cathedrals):
    model = read_reconstruction(cathedrals, reconstructions_in(cathedrals)[2].item)
    sizes = np.bincount(model.observations.views)
    view = int(np.where(sizes > 30, sizes, sizes.max()).argmin())
    press("Ctrl+3")
    window.pick_item(cathedrals.item(model.photos[view]).name)
    QApplication.processEvents()
    seen, lit = model.of_view(view).points, (drawn_colours(window) == model.cloud.colours).all(axis=1)
    assert window.view.isVisible() and window.scene.item.id == model.item.id
    assert lit[seen].all() and lit.mean() < 0.5 and in_picture(window, window.scene.shape.points[seen]).mean() > 0.9
    click(window.findChild(PlaceTab).picture, QPoint(30, 30))
    assert site.through
    press("Esc", "Ctrl+1")
    assert np.array_equal(drawn_colours(window), model.cloud.colours)


def test_a_project_with_only_words_says_what_to_do(open_window, project):
    project.become("landmarks")
    add_photos(project, [NewPhoto("row", captions=["The nave"], landmark="7")])
    window = open_window(project.root)
    shown = " ".join(texts(window))
    assert "No 3D yet" in window.stage.where.text() and "No concepts yet" in shown
    assert not window.view.isVisible() and not window.stage.back.isVisible()
    press("T", "W", "G", "1", "F", "Esc", "Ctrl+B")
    assert "needs the photos' files" in window.banner.text.text() and not window.jobs.engines


def test_a_camera_without_its_photo_shows_the_points_that_it_saw(open_window, project, real_data):
    project.become("landmarks")
    import_landmarks(project, [real_data / "landmarks" / "qutb-minar"], ImportOptions())
    window = open_window(project.root)
    view = click_camera(window)
    model, image = window.stage.tour.site.loaded.reconstruction, window.stage.photo.view.image
    seen = model.of_view(view)
    drawn = [image.pixelColor(*(xy * image.size().toTuple()).astype(int)).getRgb()[:3] for xy in seen.xy]
    assert (model.cloud.colours[seen.points] == drawn).all(axis=1).mean() > 0.5  # some cover others
    assert image.width() / image.height() == pytest.approx(model.aspects[view], abs=0.01)
