import threading
from contextlib import closing
from dataclasses import replace

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from partlens_explorer.panels.browser import Browser
from partlens_explorer.state.background import Background
from partlens_explorer.state.catalogue import Catalogue, Facet, Query, with_ids
from partlens_explorer.state.listings import SHAPES
from partlens_explorer.state.scene import Scene
from support.window import press


def test_a_slow_filter_leaves_the_window_free_and_only_the_newest_answers(qtbot, window, seats, monkeypatch):
    monkeypatch.setattr("partlens_explorer.state.background.PATIENCE_SECONDS", 0)
    catalogue, summary, go = window.catalogue, window.findChild(Browser).summary, threading.Event()
    slow = Facet("Slow", lambda _: {}, lambda _, item: (go.wait(30), with_ids([item]))[1])
    catalogue.listing = replace(catalogue.listing, facets=[slow])
    lists = []
    catalogue.listed.connect(lambda: lists.append(catalogue.names))
    for item in seats.items()[3:5]:
        catalogue.set_query(Query(facets=(("Slow", item.id),)))
    press("D")
    assert (summary.text(), window.scene.item, lists) == ("Listing…", seats.items()[1], [])
    go.set()
    qtbot.waitUntil(lambda: summary.text() == "1 item found", timeout=30_000)
    assert (lists, window.scene.item) == ([[item.name]], item)


def test_a_long_list_follows_its_first_page_but_nothing_acts_on_that_alone(qtbot, document, monkeypatch):
    monkeypatch.setattr("partlens_explorer.state.catalogue._FIRST_PAGE", 5)
    with closing(Background(document)) as background:
        patient, hasty = (Catalogue(document, Scene(document), SHAPES, background) for _ in range(2))
        assert (len(patient.names), patient.is_listing, len(hasty.settled_names())) == (5, True, 24)
        qtbot.waitUntil(lambda: len(patient.names) == 24)


def test_a_large_edit_and_its_undo_show_their_progress(window, seats, monkeypatch):
    monkeypatch.setattr("partlens_explorer.state.document._MANY_ROWS", 10)
    bar, shown = window.statusBar(), []
    window.notices.working.connect(lambda _: shown.append((bar.news.text(), bar.working.isVisible())))
    press("T")
    assert shown == []
    press("Shift+U")
    assert {item.turns for item in seats.items()} == {1}
    press("Ctrl+Z")
    assert {("Saving…", True), ("Undoing…", True)} <= set(shown)
    assert shown[-1][0].startswith("Undone: Stand 24 items")
    assert (bar.working.isVisible(), QApplication.overrideCursor()) == (False, None)


def test_a_repeat_that_x11_does_not_mark_is_kept_from_the_actions_that_need_a_press_each(window):
    def is_kept(key, released_at, pressed_at):
        for kind, time in ((QEvent.Type.KeyRelease, released_at), (QEvent.Type.ShortcutOverride, pressed_at)):
            event = QKeyEvent(kind, key, Qt.KeyboardModifier.NoModifier)
            event.setTimestamp(time)
            event.ignore()
            QApplication.sendEvent(window.stage, event)
        return event.isAccepted()

    assert is_kept(Qt.Key.Key_Delete, 500, 500)
    assert not is_kept(Qt.Key.Key_Delete, 600, 640)
    assert not is_kept(Qt.Key.Key_D, 700, 700)
