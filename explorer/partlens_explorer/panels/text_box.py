"""A text field for a note or a caption, which grows with its text and never loses what was typed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit

from partlens_explorer.state.notices import Notices


class TextBox(QPlainTextEdit):
    """Enter or leaving saves, and Esc takes the typing back. `save` says whether the text was accepted."""

    left = Signal()  # Enter or Esc has ended the typing

    def __init__(self, notices: Notices, save: Callable[[str], bool], placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder, tabChangesFocus=True, accessibleName=placeholder)
        self._notices, self._save = notices, save
        self._stored = self._shown = ""
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(1)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    @property
    def typed(self) -> bool:
        return self.toPlainText() != self._shown

    def show_text(self, text: str) -> None:
        """Follow the stored text, unless that would wipe out typing."""
        if text != self._stored and self.typed:
            self._stored = text
            self._notices.warn(
                f"While you typed, someone changed that to “{text}”. Enter saves yours; Esc takes theirs."
            )
        elif not self.typed and text != self._stored:
            self._reset(text)

    def commit(self) -> bool:
        """Save what was typed, and say whether nothing is left to save."""
        if self.typed:
            text, before = self.toPlainText().strip(), (self._stored, self._shown)
            self._stored, self._shown = text, self.toPlainText()  # first, since saving shows the text again
            if not self._save(text):
                self._stored, self._shown = before
        return not self.typed

    def wipe(self) -> None:
        self._reset("")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.key() == Qt.Key.Key_Escape and self.typed:
                event.accept()
                return True
            if event.key() == Qt.Key.Key_Z and not self.typed:  # with nothing to undo here, Ctrl+Z is the window's
                return not event.modifiers() & Qt.KeyboardModifier.ControlModifier and super().event(event)
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not shifted:
            if self.commit():
                self.left.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self._reset(self._stored)
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.commit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _reset(self, text: str) -> None:
        self.setPlainText(text)
        self._stored, self._shown = text, self.toPlainText()  # Qt changes some kinds of space and line end

    def _fit(self) -> None:
        document = self.document()
        for number in range(document.blockCount()):  # Qt wraps a paragraph only once it is asked about
            document.documentLayout().blockBoundingRect(document.findBlockByNumber(number))
        lines = max(round(document.size().height()), 1)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 17)
