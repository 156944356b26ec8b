"""The Search workspace's side: the query's pieces above its ranked thumbnails."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget
from superqt import QFlowLayout

from partlens_explorer.actions import Action
from partlens_explorer.panels.search.actions import WORKSPACE
from partlens_explorer.panels.search.hits import (
    HitGrid,
    SearchBox,
    coloured_words,
    likeness_title,
    offered_queries,
    query_title,
)
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.status import JobBar
from partlens_explorer.panels.widgets import (
    STRETCH,
    EmptyState,
    button,
    clear,
    column,
    count,
    eliding,
    frame,
    label,
    row,
    tool_button,
)
from partlens_explorer.panels.words import WordLine
from partlens_explorer.state.searching import Searching

_SHOWN_QUERIES = 8


class ResultsPanel(QWidget):
    def __init__(self, shell: Shell, searching: Searching) -> None:
        super().__init__()
        self._shell, self.searching = shell, searching
        self.grid = HitGrid(shell, searching, least_width=130)
        self.box = SearchBox(
            shell, searching, self.grid, f"Describe a {shell.traits.noun} to find it   ( / )", keeps_pieces=True
        )
        self.box.setMaximumWidth(640)
        self.summary, self.notes = eliding("muted"), label(role="warning", wrap=True)
        self.words, self.pieces = WordLine(shell.theme), QFlowLayout()
        self.pieces.setContentsMargins(0, 0, 0, 0)
        self._pieces_frame = frame(self.pieces)
        self.examples = column(spacing=6)
        self._examples_frame = frame(row(STRETCH, self.examples, STRETCH))
        self._examples_frame.setMinimumWidth(1)  # or a long example would widen the browser too
        self._job_bar, self.retry = JobBar(width=120), button("Try again")
        self.empty = EmptyState(
            "text-search", "", "", row(STRETCH, self._job_bar, self.retry, STRETCH), self._examples_frame
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.grid)
        tools = (tool_button(shell.commands[name]) for name in ("like-this", "by-picture", "save-query", "present"))
        top = row(self.summary, *tools, spacing=1)
        top.setStretch(0, 1)
        layout = column(
            column(top, self.words, self._pieces_frame, self.notes, margin=5, spacing=4), self._pages, spacing=2
        )
        layout.setContentsMargins(6, 0, 2, 0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._add_actions()

        self.box.textEdited.connect(lambda: shell.show_workspace(WORKSPACE))
        self.retry.clicked.connect(self._try_again)
        searching.changed.connect(self._show)
        shell.jobs.changed.connect(self._follow_jobs)
        shell.document.changed.connect(self._freshen)
        shell.workspace_changed.connect(self._freshen)

    def _add_actions(self) -> None:
        def has_hits() -> bool:
            return self._shell.workspace == WORKSPACE and bool(self.grid.names)

        steps = (("next", "D | PgDown", 1), ("previous", "A | PgUp", -1))
        self._shell.commands.add(
            Action(
                "search",
                "Search by text",
                "Model/search",
                "/ | Ctrl+L",
                f"Describe a {self._shell.traits.noun} to find it",
                self._focus,
            ),
            *(
                Action(
                    f"{which}-hit",
                    f"{which.title()} hit",
                    "Model/search",
                    keys,
                    f"Open the {which} hit",
                    partial(self.grid.step, step),
                    enabled=has_hits,
                )
                for which, keys, step in steps
            ),
        )

    def _focus(self) -> None:
        self._shell.show_workspace(WORKSPACE)
        self.box.setFocus()
        self.box.selectAll()

    def _try_again(self) -> None:
        self.searching.prepare()
        self.box.search()

    def _freshen(self) -> None:
        if self._shell.workspace == WORKSPACE:
            if not self._shell.jobs.shown:  # an import changes the project many times a second
                self.searching.freshen()
            self._show()

    def _follow_jobs(self) -> None:
        self._job_bar.follow(self.searching.preparing)

    def _show(self) -> None:
        searching, results, names = self.searching, self.searching.results, self.grid.names
        self._pages.setCurrentWidget(self.grid if names else self.empty)
        model = f"run {results.run}" if results and results.run else "zero-shot CLIP"
        self.summary.setText(f"Best {count(len(names), 'hit')}, ranked by {model}" if names else "")
        self.words.show_words(coloured_words(self._shell, searching))
        self.notes.setText(" ".join(results.notes) if results else "")
        self.notes.setVisible(bool(self.notes.text()))
        self.retry.setVisible(bool(searching.problem))
        self._show_pieces()
        self._show_examples()
        self._follow_jobs()
        noun = self._shell.traits.noun
        if not self._shell.catalogue.any_items:
            self.empty.say("Nothing to search yet", f"Import some {noun}s first.")
        elif searching.problem:
            self.empty.say("Search could not answer", searching.problem)
        elif searching.preparing:
            self.empty.say("Getting search ready", f"CLIP is downloaded once, and each {noun} is read once.")
        elif searching.query:
            self.empty.say(f"No other {noun} to rank" if results else "Searching…", "")
        else:
            self.empty.say(
                f"Find a {noun} by describing it",
                "Type above" + (", or try one of these." if self.examples.count() else "."),
            )
        self._shell.commands.refresh()

    def _show_pieces(self) -> None:
        """The query's items and picture. A click takes one out."""
        query = self.searching.query
        without = {
            likeness_title(self._shell, likeness): replace(
                query, like=tuple(each for each in query.like if each != likeness)
            )
            for likeness in query.like
        }
        if query.image:
            without[f"like {query.image.name}"] = replace(query, image=None)
        clear(self.pieces)
        for title, rest in without.items():
            piece = button(f"{title}  ×", "pill")
            piece.setToolTip("Take this out of the query")
            piece.clicked.connect(partial(self.searching.search, rest))
            self.pieces.addWidget(piece)
        self._pieces_frame.setVisible(bool(without))

    def _show_examples(self) -> None:
        clear(self.examples)
        if not self.searching.query and not self.searching.problem and self._shell.catalogue.any_items:
            for query in offered_queries(self._shell, self.searching)[-_SHOWN_QUERIES:]:
                example = button(query_title(self._shell, query))
                example.clicked.connect(partial(self.searching.search, query))
                self.examples.addWidget(example)
