import numpy as np

from partlens_explorer.panels.browser import Browser
from partlens_explorer.state import thumbnails
from partlens_explorer.state.catalogue import Query
from support.window import click, press, type_text


def has_colour(image, colour):
    """Whether some pixel has the colour's hue, however it is shaded."""
    pixels = np.array(image.constBits()).reshape(-1, 4)[:, 2::-1].astype(float)
    return ((pixels @ colour) > 0.995 * np.linalg.norm(pixels, axis=1) * np.linalg.norm(colour) + 1e-9).any()


def test_a_clicked_thumbnail_opens_and_shows_a_correction(qtbot, window):
    grid, pink = window.findChild(Browser).grid, np.array([0xCC, 0x79, 0xA7])
    click(grid.viewport(), grid.visualRect(grid.model().index(3)).center())
    assert window.scene.item.name == "train-green-stool"
    qtbot.waitUntil(lambda: window.thumbnails.get(window.scene.item) is not None, timeout=30_000)
    assert not has_colour(window.thumbnails.get(window.scene.item), pink)
    press("N", "4")
    qtbot.waitUntil(lambda: bool(has_colour(window.thumbnails.get(window.scene.item), pink)), timeout=30_000)


def test_only_visible_rows_are_drawn(qtbot, open_window, seats, monkeypatch):
    drawn, draw = set(), thumbnails._draw
    monkeypatch.setattr(thumbnails, "_draw", lambda *given: (drawn.add(given[1].name), draw(*given))[1])
    window = open_window(seats.root)
    grid = window.findChild(Browser).grid
    rows = map(grid.model().index, range(24))
    visible = {row.data() for row in rows if grid.visualRect(row).intersects(grid.viewport().rect())}
    qtbot.waitUntil(lambda: visible <= drawn, timeout=30_000)
    qtbot.wait(100)
    assert drawn == visible
    assert len(visible) < 24


def test_picked_items_stay_through_the_filters_until_all_are_shown(window):
    browser, everything = window.findChild(Browser), window.catalogue.names
    window.catalogue.set_query(Query(only=frozenset(everything[1:3])))
    browser.order.setCurrentIndex(1)
    assert (window.catalogue.names, window.scene.item.name) == (sorted(everything[1:3]), everything[1])
    assert browser.summary.text() == "2 items from the map"
    click(browser.show_all)
    assert window.catalogue.names == sorted(everything)


def test_the_browser_scrolls_to_an_item_that_is_opened_elsewhere(qtbot, window):
    grid = window.findChild(Browser).grid
    window.scene.open(window.catalogue.names[-1])
    qtbot.waitUntil(lambda: grid.viewport().rect().contains(grid.visualRect(grid.currentIndex()).center()))
    assert grid.verticalScrollBar().value() > 0


def test_filtering_by_keyboard(qtbot, window):
    browser = window.findChild(Browser)
    press("Ctrl+F")
    type_text("blue tall")
    qtbot.waitUntil(lambda: browser.summary.text() == "3 items found")
    assert window.scene.item.name == "train-blue-chair"
    press("Ctrl+Shift+F", "Tab", "Tab", "Down", "Down")
    assert browser.grid.model().stringList() == ["val-blue-chair"]
    press("Ctrl+Shift+F")
    assert browser.summary.text() == "3 items found"


def test_a_removed_item_gives_way_to_the_next_and_can_be_restored(window, seats):
    press("Del")
    assert window.scene.item.name == "train-red-stool"
    assert len(seats.items()) == 23
    press("Ctrl+Shift+F", "End", "Esc")
    assert window.catalogue.names == ["train-red-chair"]
    press("Del")
    assert len(seats.items()) == 24
    assert window.catalogue.names == []
