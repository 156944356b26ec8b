"""A photo's label, with the words that it came from."""

from collections.abc import Mapping, Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from partlens.landmarks.labelling import Mention, PhotoLabel
from partlens.project import Part
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import column, frame, label
from partlens_explorer.state.colouring import part_swatch, rgb
from partlens_explorer.state.landmark_labels import Target
from partlens_explorer.state.landmark_tour import Tour

_CONTEXT = 70  # characters on either side of a word
_MOST_TEXTS = 4


class LabelWords(QWidget):
    """Follows the open photo, or the one that it is told to."""

    def __init__(self, shell: Shell, tour: Tour, with_verdict: bool = True) -> None:
        super().__init__()
        self._shell, self._tour = shell, tour
        self.item: int | None = None
        self.verdict, self.words = (QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True) for _ in range(2))
        self.why = label(role="muted", wrap=True)
        self._box = frame(column(self.words, margin=9), "inset")
        self.setLayout(column(self.verdict, self.why, self._box, spacing=5))
        for each in (self.verdict, self.why):
            each.setVisible(with_verdict)
        for signal in (
            *(shell.photo.item_changed, shell.document.parts_changed, shell.theme.changed),
            *(tour.site.changed, shell.scene.selection_changed),
        ):
            signal.connect(self.show_label)

    def showEvent(self, event: QShowEvent) -> None:
        self.show_label()

    def show_label(self) -> None:
        shell = self._shell
        item = shell.photo.item if self.item is None else shell.project.item(self.item)
        if item is None or not self.isVisible():
            return
        found, parts, muted = self._tour.labelling.label_of(item), shell.document.parts, shell.theme.colours.muted
        swatches = [part_swatch(concept, parts) for concept in found.concepts]
        names = [f"<span style='color: {colour}'>●</span>&nbsp;{escape(name)}" for name, colour in swatches]
        self.verdict.setText(
            f"<span style='font-size: 15px; font-weight: 600'>{' &nbsp;'.join(names) or 'No concept'}</span>"
        )
        texts = self._tour.labelling.texts_of(item)
        origin, advice = _why(found, bool(texts))
        self.why.setText(f"{origin} {advice}" if self._tour.labelling.target is Target.PHOTO else origin)
        own = {key: [each for each in found.mentions if (each.text, each.source) == key] for key in texts}
        telling = sorted(own, key=lambda key: not own[key])[:_MOST_TEXTS]
        lines = (
            f"<span style='color: {muted}; font-size: 11px'>{source.upper()}</span><br>"
            + marked_up(text, own[text, source], parts, muted)
            for text, source in telling
        )
        self.words.setText("".join(f"<p style='margin: 2px 0'>{line}</p>" for line in lines))
        self._box.setVisible(bool(texts))


def _why(found: PhotoLabel, has_words: bool) -> tuple[str, str]:
    """Where the label is from, and what a key would do to it."""
    if found.confirmed:
        return "Confirmed by a person.", "U lets its words decide again." * has_words
    if len(found.concepts) > 1:
        return "From its words. Training uses it only once it has one concept.", "Press its digit."
    if found.concepts:
        return "From its words.", "A digit changes it."
    return "Its words name none." if has_words else "It has no caption.", "A digit gives it a concept."


def marked_up(text: str, mentions: Sequence[Mention], parts: Mapping[str, Part], muted: str) -> str:
    """HTML, in which a word that counts has its concept's colour, and one that a connector cancels is struck out."""
    pieces, done = [], 0
    for each in mentions:
        word = escape(text[each.start : each.end])
        if each.after:
            word = f"<span style='color: {muted}'><s>{word}</s> <i>(after “{escape(each.after)}”)</i></span>"
        else:
            red, green, blue = rgb(part_swatch(each.concept, parts).colour)
            word = f"<b style='background-color: rgba({red}, {green}, {blue}, 90)'>{word}</b>"
        pieces += [_shortened(text[done : each.start]), word]
        done = each.end
    return "".join([*pieces, _shortened(text[done:])])


def _shortened(text: str) -> str:
    return escape(text if len(text) <= 2 * _CONTEXT else f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}")
