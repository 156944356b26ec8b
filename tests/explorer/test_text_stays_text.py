"""Whatever people type or name is shown as it is, in every workspace and dialog of every kind of window."""

import re
from dataclasses import replace
from itertools import count

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QLabel, QTabWidget, QWidget

from partlens.landmarks.concepts import add_concepts
from partlens.landmarks.review import Doubt
from partlens.photos.doubts import CaptionDoubt
from partlens.project import Project
from partlens.project.photos import add_photos, photos_in
from partlens.project.taxonomy import built_in_parts
from partlens.search.results import CaptionHit, Hit, Likeness, Query, Results
from partlens.worker.messages import Failed, Finished
from partlens_explorer.panels.search.results import ResultsPanel
from partlens_explorer.state.home import Home
from support.learning import seat
from support.spots import add_spots, new_photo

TEXT = """<b>R&D "名前" 'שם'"""
LEAVING = {"quit", "demo", "reveal", "new", "open", "theme", "remove", "undo", "redo"}


def shapes(project):
    project.add_parts(
        replace(part, name=f"{TEXT}{part.position}", guideline=TEXT, description=TEXT, aliases=())
        for part in built_in_parts("chair")
    )
    chair = replace(seat("", "red", True, None, 0), captions=[(TEXT, TEXT)], source=TEXT, segment_names={0: TEXT})
    project.add_items([replace(chair, name=f"{TEXT}{number}") for number in range(2)])
    return {}


def photos(project):
    facts = {"captions": [TEXT, TEXT * 2], "identity": TEXT, "source": TEXT, "details": {"author": TEXT}}
    _, second = add_photos(project, [new_photo(f"{TEXT}{number}", **facts) for number in range(2)])
    return {"RankCaptions": [CaptionDoubt(project.captions()[0], 0.9, TEXT, second.id, None)]}


def landmarks(project):
    first, second, *_ = add_spots(project, TEXT, [([0], f"The portal {TEXT}", f"Portal {TEXT}")] * 3)
    portal, other = add_concepts(project, ["portal", "nave"])
    with project.edit(TEXT) as edit:
        edit.put_part(replace(other, name=TEXT))
    return {"RankPhotos": [Doubt(first.id, portal.id, other.id, 0.9, TEXT, (second.id,))]}


class ScriptedEngine:
    """Answers by a request's name, and fails all others with the text."""

    answers = None

    def __init__(self):
        self._numbers, self._messages = count(1), []

    def submit(self, request):
        number, name = next(self._numbers), type(request).__name__
        self._messages.append(Finished(number, self.answers[name]) if name in self.answers else Failed(number, TEXT))
        return number

    def poll(self):
        messages, self._messages = self._messages, []
        return messages

    def cancel(self, number):
        pass

    def close(self):
        pass


def shown_texts(window):
    """Each text of the window and its dialogs, with how Qt reads it: as it is, as a title with keys, or by a guess."""
    for widget in window.findChildren(QWidget):
        yield "guessed", widget.toolTip()
        if isinstance(widget, QLabel):
            yield "plain" if widget.textFormat() == Qt.TextFormat.PlainText else "guessed", widget.text()
        elif isinstance(widget, QAbstractButton):
            yield "title", widget.text()
        elif isinstance(widget, QAbstractItemView) and (model := widget.model()):
            cells = (model.index(row, column) for row in range(8) for column in range(8))
            yield from (("guessed", cell.data(Qt.ItemDataRole.ToolTipRole) or "") for cell in cells if cell.isValid())
    for action in window.findChildren(QAction):
        yield "title", action.text()
        yield "guessed", action.toolTip()


@pytest.mark.parametrize("fill", [shapes, photos, landmarks])
def test_text_stays_text(qtbot, open_window, tmp_path, monkeypatch, fill):
    with Project.create(tmp_path / "R&D's project", fill.__name__, author=TEXT) as project:
        answers = fill(project)
        names = [photo.item.name for photo in photos_in(project)] or [item.name for item in project.items()]
        with project.edit(TEXT) as edit:
            edit.set_note(project.item(names[0]), TEXT)
    answers |= {
        "PrepareSearch": None,
        "Search": Results([Hit(name, 0.5) for name in names], TEXT, [TEXT], [(TEXT, None)]),
        "CaptionsFor": [CaptionHit(TEXT, names[1], 0.5)],
    }
    monkeypatch.setattr(ScriptedEngine, "answers", answers)
    monkeypatch.setattr("partlens_explorer.state.jobs.Engine", ScriptedEngine)
    Home(tmp_path / "home").remember(tmp_path / TEXT)
    window, seen, tried = open_window(project.root, TEXT), set(), set(LEAVING)
    window.findChild(ResultsPanel).searching.search(Query(TEXT, (Likeness(names[1]),)))

    def look():
        qtbot.waitUntil(lambda: not window.jobs.running, timeout=30_000)
        seen.update(shown_texts(window))
        for other in [each for each in QApplication.topLevelWidgets() if each is not window and each.isVisible()]:
            other.close()  # often before it was ever drawn

    for workspace in [record.title for record in window.commands if record.id.startswith("workspace-")]:
        window.show_workspace(workspace)
        look()
        for tabs in [tabs for tabs in window.findChildren(QTabWidget) if tabs.isVisible()]:
            for place in range(tabs.count()):
                tabs.setCurrentIndex(place)
                look()
        for record in window.commands:
            opens_more = record.title.endswith("…") or record.id in ("palette", "present", "save-query", "filters")
            if opens_more and record.id not in tried and window.commands[record.id].isEnabled():
                tried.add(record.id)
                window.commands[record.id].trigger()
                look()

    theirs = {(reading, text) for reading, text in seen if re.search("R&+(amp;)?D|<b>|名前", text, re.IGNORECASE)}
    assert {reading for reading, _ in theirs} == {"plain", "title", "guessed"}
    assert [text for reading, text in theirs if reading == "guessed" and ("<b>" in text or "R&D" in text)] == []
    assert [text for reading, text in theirs if reading == "title" and re.search("(?<!&)&(?!&)", text)] == []
