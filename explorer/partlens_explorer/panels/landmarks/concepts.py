"""The Concepts workspace: what mining found, and what people make of it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from partlens.landmarks import concepts
from partlens.landmarks.concepts import SIDES, Candidate, ConceptRow, Side, concept_rows, side_of
from partlens.landmarks.words import folded
from partlens.project import Edit
from partlens.worker.concept_requests import MineConcepts
from partlens_explorer.actions import Action
from partlens_explorer.panels.landmarks.concept_table import ConceptModel, ConceptTable
from partlens_explorer.panels.landmarks.naming import NameField, typed_words
from partlens_explorer.panels.photo_strip import PhotoStrip
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.text_box import TextBox
from partlens_explorer.panels.widgets import (
    STRETCH,
    EmptyState,
    action_button,
    choices,
    column,
    count,
    eliding,
    fill,
    form,
    frame,
    heading,
    label,
    row,
    scrolling,
)
from partlens_explorer.state.landmark_labels import photos_by_concept
from partlens_explorer.state.landmark_tour import Tour

WORKSPACE = "Concepts"
_EXAMPLES, _LONGEST_QUOTE = 9, 160
_TABS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Shift, Qt.Key.Key_Control)
_KEYS = ("K keeps", "X drops", "M merges", "N renames", "S synonyms", "I interior", "E exterior", "Enter its photos")


def mining_action(shell: Shell) -> Action:
    def finish(found: Sequence[Candidate]) -> None:
        if found:
            shell.notices.tell(f"Mining kept {sum(each.kept for each in found):,} of {count(len(found), 'candidate')}")
        else:
            shell.notices.warn("Mining found no nouns in the photos' words. Type the concepts' names instead.")

    def mine() -> None:
        shell.show_workspace(WORKSPACE)
        shell.jobs.start(MineConcepts(shell.project.root), "Mining concepts", finish)

    tip = "Find concepts in the photos' categories. What you have decided stays"
    return Action(
        "mine",
        "Mine concepts",
        "Label/concepts",
        "Ctrl+M",
        tip,
        mine,
        "pickaxe",
        lambda: not shell.jobs.busy_with(MineConcepts),
    )


class ConceptsPage(QWidget):
    def __init__(self, shell: Shell, tour: Tour, browse: Callable[[str], object]) -> None:
        """`browse` lists the photos of the concept with an id."""
        super().__init__()
        self._shell, self._browse = shell, browse
        self._all: list[ConceptRow] = []
        self._edited: ConceptRow | None = None
        self.model = ConceptModel(shell)
        self.table, self.names = ConceptTable(shell, self.model), NameField(shell, tour)
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True, maximumWidth=150)
        self.name = TextBox(shell.notices, self._rename, "Name")
        self.synonyms = TextBox(shell.notices, self._set_synonyms, "Other words, with commas")
        self.side = choices("Side", {"Neither": None} | {side.title(): side for side in SIDES})
        self.into = choices("Merge into", {})
        self._add_actions()
        self._lay_out()
        self.filter.textChanged.connect(self._list)
        self.filter.returnPressed.connect(self.table.setFocus)
        self.table.selectionModel().selectionChanged.connect(self._show_row)
        self.table.doubleClicked.connect(shell.commands["concept-photos"].trigger)
        self.side.activated.connect(lambda: self._set_side(self.side.currentData()))
        self.into.activated.connect(self._merge)
        self.into.installEventFilter(self)
        shell.document.changed.connect(self._load)
        shell.closing.connect(self._commit)

    @property
    def chosen(self) -> list[ConceptRow]:
        return [self.model.rows[index.row()] for index in self.table.selectionModel().selectedRows()]

    def showEvent(self, event: QShowEvent) -> None:
        self._load()
        (self.table if self._all else self.names).setFocus()
        self._shell.stage.setFocusProxy(self.table)  # where Esc leads from a field

    def hideEvent(self, event: QHideEvent) -> None:
        self._shell.stage.setFocusProxy(None)  # type: ignore[arg-type]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A closed drop-down would merge at a turn of the wheel, or at an arrow key."""
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() not in _TABS
        if is_key:
            self.into.showPopup()
        return is_key or event.type() == QEvent.Type.Wheel

    def _add_actions(self) -> None:
        def add(name: str, title: str, keys: str, tip: str, run: Callable, fits: Callable[[list], object]) -> None:
            def enabled() -> object:
                return self.isVisible() and self.chosen and fits(self.chosen)

            self._shell.commands.add(
                Action(f"concept-{name}", title, "Label/concepts", keys, tip, run, enabled=enabled)
            )

        def one(rows: list[ConceptRow]) -> bool:
            return len(rows) == 1

        add(
            "keep",
            "Keep the concept",
            "K",
            "Use the chosen words as concepts",
            self._keep,
            lambda rows: not all(each.kept for each in rows),
        )
        add(
            "drop",
            "Drop the concept",
            "X | Del",
            "Stop using them. Their labels and paint are set aside",
            self._drop,
            lambda rows: any(each.kept or not each.part for each in rows),
        )
        add("rename", "Rename the concept", "N", "Give it another name", partial(self._type_in, self.name), one)
        add("synonyms", "Give it synonyms", "S", "List other words for it", partial(self._type_in, self.synonyms), one)
        add(
            "merge", "Merge into…", "M", "Give the chosen words, labels and paint to a concept", self._offer_merge, bool
        )
        for side in SIDES:
            add(
                side,
                f"Mark as {side}",
                side[0].upper(),
                f"Count them as {side}, or no longer",
                partial(self._toggle_side, side),
                bool,
            )
        add(
            "photos",
            "Show its photos",
            "Enter | Return",
            "List its photos in the browser",
            self._show_photos,
            lambda rows: one(rows) and rows[0].kept,
        )

    def _lay_out(self) -> None:
        commands = self._shell.commands
        self._summary = eliding("muted")
        self.names.setMinimumWidth(290)
        top = row(label("Concepts", "title"), self._summary, self.filter, self.names, action_button(commands["mine"]))
        top.setStretch(1, 1)
        self._empty, self._pages = EmptyState("tag-multiple-outline", "", ""), QStackedWidget()
        for page in (self.table, self._empty):
            self._pages.addWidget(page)
        self._keys = eliding("small")
        self._keys.setText("  ·  ".join(_KEYS))
        table = frame(column(top, self._pages, self._keys, spacing=10, margin=14), "card")

        self._title, self.reason = eliding("title"), label(role="muted", wrap=True)
        self.examples, self._quotes = PhotoStrip(self._shell, 3), label(role="muted", wrap=True)
        self._evidence = frame(column(heading("Examples"), self.examples, self._quotes, spacing=5))
        fields = form({"Name": self.name, "Synonyms": self.synonyms, "Side": self.side, "Merge": self.into})
        buttons = row(
            *(action_button(commands[f"concept-{name}"], text=name.title()) for name in ("keep", "drop", "photos")),
            STRETCH,
            spacing=6,
        )
        contents = column(self._title, self.reason, buttons, fields, self._evidence, STRETCH, spacing=10, margin=13)
        self._editor = frame(row(scrolling(contents), margin=1), "card")
        self._editor.setFixedWidth(350)
        self.setLayout(row(frame(row(table, self._editor, spacing=12, margin=12), "canvas")))

    def _load(self) -> None:
        if self.isVisible():
            before, self._all, self.model.labelled = self._all, concept_rows(self._shell.project), None
            if self._all != before or not before:
                self._list()
            if self._all and not before and not self.names.text():
                self.table.setFocus()
            self._shell.background.ask(self, photos_by_concept, self._take_counts)

    def _take_counts(self, labelled: Mapping[str, Sequence[int]]) -> None:
        self.model.labelled = labelled
        self.table.viewport().update()
        self._show_examples()

    def _list(self) -> None:
        """The concept in hand stays in hand, unless it was kept or dropped: then the next word takes its place."""
        place, scrolled, before = self.table.currentIndex().row(), self.table.verticalScrollBar().value(), self._edited
        following = [each.word for each in self.model.rows[place + 1 :]][:1]
        wanted = folded(self.filter.text())
        rows = [each for each in self._all if wanted in folded(each.word)]
        self.model.show(rows)
        same = [at for at, each in enumerate(rows) if before and _same(each, before) and each.kept == before.kept]
        after = [at for at, each in enumerate(rows) if each.word in following]
        self.table.verticalScrollBar().setValue(scrolled)
        self.table.setCurrentIndex(self.model.index([*same, *after, min(max(place, 0), len(rows) - 1)][0], 0))
        kept = sum(each.kept for each in self._all)
        self._summary.setText(f"{kept:,} kept of {len(self._all):,}" if self._all else "")
        self._pages.setCurrentWidget(self.table if rows else self._empty)
        self._keys.setVisible(bool(rows))
        self.filter.setVisible(bool(self._all))
        if self._all:
            self._empty.say("Nothing matches", "Clear the filter to see every word.")
        else:
            self._empty.say("No concepts yet", "Mine them from the photos' categories, or type their names above.")
        self._show_row()

    def _show_row(self) -> None:
        rows = self.chosen
        shown = rows[0] if len(rows) == 1 else None
        if not (shown and self._edited and _same(shown, self._edited)):
            self._commit()
            self.name.wipe()
            self.synonyms.wipe()
        self._edited, part = shown, shown.part if shown and shown.kept else None
        self._editor.setVisible(bool(rows))
        self._title.setText(shown.word if shown else count(len(rows), "word"))
        self.reason.setText(shown.reason if shown else ", ".join(each.word for each in rows[:30]))
        for box, text in (
            (self.name, shown.word if shown else ""),
            (self.synonyms, ", ".join(part.aliases) if part else ""),
        ):
            box.setEnabled(shown is not None)
            box.show_text(text)
        self.side.setCurrentIndex(max(self.side.findData(side_of(part) if part else None), 0))
        fill(
            self.into, {"Into…": None} | {each.word: each.word for each in self._all if each.kept and each not in rows}
        )
        self.into.setCurrentIndex(0)
        self._show_examples()
        self._shell.commands.refresh()

    def _show_examples(self) -> None:
        photos, texts = self.model.examples_of(self._edited, _EXAMPLES) if self._edited else ([], [])
        self.examples.show_items([photo.id for photo in photos])
        self._quotes.setText("\n".join(f"· {text[:_LONGEST_QUOTE]}" for text in texts))
        self._evidence.setVisible(bool(photos or texts))

    def _commit(self) -> None:
        for box in (self.name, self.synonyms):
            box.commit()

    def _type_in(self, box: TextBox) -> None:
        box.setFocus()
        box.selectAll()

    def _change(
        self,
        summary: str,
        rows: Sequence[ConceptRow],
        change: Callable[[Edit, str], object],
        field: QWidget | None = None,
    ) -> bool:
        """One undo step. `{}` in the summary stands for the rows' words. The `field` that it came from is done with."""
        words = [each.word for each in rows]
        named = ", ".join(words) if len(words) <= 3 else count(len(words), "word")
        saved = self._shell.document.edit(
            summary.replace("{}", named, 1), lambda edit: [change(edit, word) for word in words]
        )
        if saved and field and field.hasFocus():
            self.table.setFocus()
        return saved

    def _show_photos(self) -> None:
        if self._edited and self._edited.part:
            self._browse(self._edited.part.id)

    def _keep(self) -> None:
        self._change("Keep {}", [each for each in self.chosen if not each.kept], concepts.keep)

    def _drop(self) -> None:
        self._change("Drop {}", [each for each in self.chosen if each.kept or not each.part], concepts.drop)

    def _offer_merge(self) -> None:
        self.into.setFocus()
        self.into.showPopup()

    def _merge(self) -> None:
        if into := self.into.currentData():
            self._change(f"Merge {{}} into {into}", self.chosen, partial(concepts.merge, into=into), self.into)

    def _toggle_side(self, side: Side) -> None:
        self._set_side(
            None if all(each.kept and each.part and side_of(each.part) == side for each in self.chosen) else side
        )

    def _set_side(self, side: Side | None) -> None:
        summary = f"Mark {{}} as {side or 'neither interior nor exterior'}"
        self._change(summary, self.chosen, partial(concepts.set_side, side=side), self.side)

    def _rename(self, name: str) -> bool:
        rows = [self._edited] if self._edited else []
        return self._change(f"Rename {{}} to {name}", rows, partial(concepts.rename, name=name), self.name)

    def _set_synonyms(self, text: str) -> bool:
        rows = [self._edited] if self._edited else []
        return self._change(
            "Change the synonyms of {}", rows, partial(concepts.set_synonyms, synonyms=typed_words(text)), self.synonyms
        )


def _same(one: ConceptRow, other: ConceptRow) -> bool:
    return one.part.id == other.part.id if one.part and other.part else one.word == other.word
