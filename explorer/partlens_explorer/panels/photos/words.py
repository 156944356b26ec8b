"""The words of a query or a caption, under the photo. Pointing at one shows where it looks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from partlens_explorer.actions import Action
from partlens_explorer.panels.photo_stage import PhotoStage
from partlens_explorer.panels.photo_view import PhotoView
from partlens_explorer.panels.search import WORKSPACE as SEARCH
from partlens_explorer.panels.search.presentation import PhotoShowcase
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, column, eliding, row, styled, tool_button
from partlens_explorer.panels.words import WordLine
from partlens_explorer.state.heat import heat_name
from partlens_explorer.state.searching import Searching
from partlens_explorer.state.word_heat import WordHeat


def _join(heat: WordHeat, line: WordLine) -> None:
    line.setCursor(Qt.CursorShape.PointingHandCursor)
    line.hovered.connect(heat.hover)
    line.clicked.connect(heat.pin)


def _show(heat: WordHeat, line: WordLine, view: PhotoView) -> None:
    """Until the model has answered, the words stand there faintly."""
    words = heat.maps.words if heat.maps else heat.text.lower().split()
    marked = [(word, heat_name(0.8) if place == heat.word else None) for place, word in enumerate(words)]
    line.show_words(marked, None if heat.maps else [0.3] * len(words))
    view.set_overlay(heat.overlay())


class WordBar(QFrame):
    """Reads the query in Search. Elsewhere it reads a caption, once it is asked to, since that loads CLIP."""

    def __init__(self, shell: Shell, stage: PhotoStage, heat: WordHeat, searching: Searching) -> None:
        super().__init__()
        styled(self, "bottombar")
        self._shell, self._view, self.heat, self._searching = shell, stage.view, heat, searching
        self._wanted, self._place = False, 0
        self.preferred: Callable[[], str | None] = lambda: None  # a caption to read before any other
        self.line, self.hint = WordLine(shell.theme), eliding("small")
        self._add_actions()
        self._next_caption = tool_button(shell.commands["next-caption"])
        top = row(self.hint, self._next_caption, spacing=2)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.line, STRETCH, spacing=0))
        self.setContentsMargins(10, 2, 6, 4)
        self.setMinimumHeight(self._next_caption.sizeHint().height() + 2 * self.line.line_height() + 8)
        stage.bottom.addWidget(self)
        stage.tools.addWidget(tool_button(shell.commands["word-heat"]))
        _join(heat, self.line)
        heat.pointed.connect(self._show)
        shell.photo.opened.connect(self._start_over)
        for signal in (shell.photo.item_changed, shell.workspace_changed, searching.changed):
            signal.connect(self.follow)
        shell.escape_handlers.append(heat.pin)

    def follow(self) -> None:
        results, captions = self._searching.results, self._captions()
        if self._shell.workspace == SEARCH:
            text = self._searching.query.text if results else ""
        else:
            text = captions[self._place % len(captions)] if captions and self._wanted else ""
        self.heat.read(text)
        self.setVisible(bool(text) or (self._wanted and self._shell.workspace != SEARCH))
        self._next_caption.setVisible(self._shell.workspace != SEARCH and len(captions) > 1)
        self._show()

    def _add_actions(self) -> None:
        def has_words() -> bool:
            return self.isVisible() and self.heat.maps is not None

        self.heat.changed.connect(self._shell.commands.refresh)
        self._shell.commands.add(
            Action(
                "word-heat",
                "Where the words look",
                "View/words",
                "W",
                "Show a caption under the photo, with a heat map for each word",
                self._toggle,
                "blur-radial",
                lambda: self._view.isVisible() and self._shell.workspace != SEARCH,
                lambda: not self.isHidden(),
            ),
            *(
                Action(f"{which}-word", f"{which.title()} word", "View/words", keys, tip, run, enabled=has_words)
                for which, keys, tip, run in (
                    ("next", "N", "Show where the next word looks", partial(self.heat.step, 1)),
                    ("previous", "Shift+N", "Show where the previous word looks", partial(self.heat.step, -1)),
                )
            ),
            Action(
                "next-caption",
                "Next caption",
                "View/words",
                "Shift+W",
                "Show the words of the photo's next caption",
                self._step_caption,
                "page-next-outline",
                lambda: self.isVisible() and self._shell.workspace != SEARCH,
            ),
        )

    def _captions(self) -> list[str]:
        item = self._shell.photo.item
        texts = [caption.text for caption in self._shell.project.captions(item)] if item else []
        return sorted(texts, key=lambda text: text != self.preferred())

    def _toggle(self) -> None:
        self._wanted = not self._wanted
        self.follow()

    def _start_over(self) -> None:
        self._place = 0

    def _step_caption(self) -> None:
        self._place += 1
        self.follow()

    def _show(self) -> None:
        heat = self.heat
        _show(heat, self.line, self._view)
        if not heat.text:
            self.hint.setText("This photo has no caption. Ctrl+T adds one.")
        elif heat.maps:
            self.hint.setText("Point at a word to see where it looks. A click keeps it, and N goes on.")
        else:
            self.hint.setText(heat.problem or self._shell.photo.problem or "Finding where the words look…")


class WordShowcase(PhotoShowcase):
    def __init__(self, shell: Shell, searching: Searching, heat: WordHeat) -> None:
        super().__init__(shell, searching)
        self._heat = heat
        _join(heat, self.words)
        heat.pointed.connect(self.show_words)

    def keys(self) -> dict[str, tuple[str, Callable[[], object]]]:
        return {"F2": ("where the next word looks", partial(self._heat.step, 1))}

    def show_words(self) -> None:
        if self._heat.text:
            _show(self._heat, self.words, self.view)
        else:
            super().show_words()

    def close(self) -> None:
        self._heat.pointed.disconnect(self.show_words)
