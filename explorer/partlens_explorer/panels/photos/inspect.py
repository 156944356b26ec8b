"""The Inspect workspace of photos: a masked pair, and how far each predictor is from filling it in."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QStackedWidget, QWidget

from partlens.photos.readings import Errors, MaskedPair
from partlens_explorer.actions import Action
from partlens_explorer.panels.photo_view import PhotoView
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    Bar,
    EmptyState,
    clear,
    column,
    frame,
    heading,
    label,
    row,
    scrolling,
    tool_button,
)
from partlens_explorer.panels.words import WordLine
from partlens_explorer.state.heat import heat_name
from partlens_explorer.state.masking import Masking
from partlens_explorer.state.pictures import image_of
from partlens_explorer.state.word_heat import heat_overlay

WORKSPACE = "Inspect"
_VIEWS = ("As the model sees it", "Masked", "Image predictor's error")


def _relative(errors: Errors) -> np.ndarray:
    return (errors.each - errors.each.min()) / (np.ptp(errors.each) or 1)


class PairPage(QWidget):
    def __init__(self, shell: Shell, masking: Masking) -> None:
        super().__init__()
        self._shell, self._masking = shell, masking
        self.text = QLineEdit(placeholderText="Type a description to pair with the photo")
        self.views = [PhotoView(shell.theme, margin=0) for _ in _VIEWS]
        self.masked_words, self.word_errors = WordLine(shell.theme), WordLine(shell.theme)
        titles = list(map(heading, _VIEWS))
        pictures = QGridLayout(horizontalSpacing=12, verticalSpacing=4)
        for place, (title, view) in enumerate(zip(titles, self.views, strict=True)):
            title.setAlignment(Qt.AlignmentFlag.AlignCenter)
            title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            pictures.addWidget(title, 0, place)
            pictures.addWidget(view, 1, place)
            pictures.setColumnStretch(place, 1)
        self._errors_box = frame(column(heading("Text predictor's error"), self.word_errors, spacing=2))
        words = frame(column(heading("Masked text"), self.masked_words, self._errors_box, margin=10, spacing=2), "card")
        pair = column(STRETCH, pictures, words, STRETCH, margin=12, spacing=12)
        pair.setStretch(1, 1000)  # as far as the pictures can use it
        self.empty, self._pages = EmptyState("layers-search-outline", "", ""), QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(frame(pair))
        tools = (tool_button(shell.commands[name]) for name in ("next-pair", "mask-again"))
        self.setLayout(column(frame(row(self.text, *tools, spacing=2, margin=6), "topbar"), self._pages, spacing=0))
        self.text.returnPressed.connect(self.setFocus)
        self.text.returnPressed.connect(lambda: masking.use_text(self.text.text()))
        masking.changed.connect(self._show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_views()

    def _size_views(self) -> None:
        if pair := self._masking.pair:
            height, width, _ = pair.picture.shape
            for view in self.views:
                view.setMaximumHeight((self.width() // len(self.views) - 16) * height // width)

    def _show(self) -> None:
        masking, pair = self._masking, self._masking.pair
        if pair is None and not masking.problem:  # a new question; its answer must not wipe out typing
            self.text.setText(masking.text)
            self.text.setCursorPosition(0)
        self._pages.setCurrentIndex(pair is not None)
        if pair is not None:
            self._show_pair(pair)
        elif self._shell.photo.item is None:
            self.empty.say("No photo is open", "Choose one in the browser.")
        elif not masking.text:
            self.empty.say("This photo has no caption", "Type a description above, and press Enter.")
        else:
            self.empty.say("Nothing to show" if masking.problem else "Masking the pair…", masking.problem)

    def _show_pair(self, pair: MaskedPair) -> None:
        whole, masked, errors = self.views
        self._size_views()
        whole.show_image(image_of(pair.picture))
        masked.show_image(image_of(pair.masked_picture))
        errors.show_image(whole.image if pair.image else None, "The model in use has no image predictor.")
        if pair.image:
            errors.set_overlay(heat_overlay(_relative(pair.image), smooth=False), smooth=False)
        accent = self._shell.theme.colours.accent
        hidden = list(zip(pair.words, pair.masked_words, strict=True))
        self.masked_words.show_words([(word, accent if is_masked else None) for word, is_masked in hidden])
        self._errors_box.setVisible(pair.text is not None)
        if pair.text:
            self.word_errors.show_words(list(zip(pair.words, map(heat_name, _relative(pair.text)), strict=True)))


class PredictorsTab(QStackedWidget):
    def __init__(self, shell: Shell, masking: Masking) -> None:
        super().__init__()
        self._shell, self._masking = shell, masking
        self.bars, self.notes = QGridLayout(verticalSpacing=2, horizontalSpacing=8), label(role="warning", wrap=True)
        self.bars.setColumnStretch(1, 1)
        self._about = label(
            "The mean L1 error where the pair is masked; shorter is better. The gap to the second bar is how much "
            "a predictor gains from the other side.\n\nOn the left, yellow marks the largest errors.",
            "muted",
            wrap=True,
        )
        self.addWidget(EmptyState("chart-bar", "No pair is masked", "Each predictor's error appears here."))
        self.addWidget(scrolling(column(self.notes, self.bars, self._about, STRETCH, margin=12)))
        masking.changed.connect(self._show)

    def _show(self) -> None:
        pair, colours = self._masking.pair, self._shell.theme.colours
        self.setCurrentIndex(pair is not None)
        if pair is None:
            return
        self.notes.setText(" ".join(pair.notes))
        self.notes.setVisible(bool(pair.notes))
        self._about.setVisible(bool(pair.text or pair.image))
        clear(self.bars)
        place = 0
        for title, errors, other in (
            ("Text from the photo", pair.text, "photo"),
            ("Photo from the text", pair.image, "caption"),
        ):
            if errors is None:
                continue
            self.bars.addWidget(heading(title), place, 0, 1, 3)
            named = {
                "Predicted": errors.predicted,
                f"With a wrong {other}": errors.mismatched,
                "With no predictor": errors.unaided,
            }
            values = {name: value for name, value in named.items() if value is not None}
            for line, (name, value) in enumerate(values.items(), place + 1):
                colour = colours.accent if name == "Predicted" else colours.faint
                cells = label(name), Bar(value, 0, max(values.values()), colour), label(f"{value:.3f}", "muted")
                for across, cell in enumerate(cells):
                    self.bars.addWidget(cell, line, across)
            place += len(values) + 1


def install(shell: Shell, stage: QWidget, browser: QWidget) -> None:
    """Puts the stage in the middle of the window, where this workspace shows the pair instead."""
    masking = Masking(shell.document, shell.jobs, shell.photo)
    shell.commands.add(
        *(
            Action(name, title, "Model/inspect", keys, tip, run, icon, lambda: shell.workspace == WORKSPACE)
            for name, title, keys, tip, run, icon in (
                ("mask-again", "Mask again", "M", "Hide other words and patches", masking.mask_again, "dice-5-outline"),
                (
                    "next-pair",
                    "Pair the next caption",
                    "Shift+W",
                    "Use the photo's next caption",
                    masking.next_caption,
                    "page-next-outline",
                ),
            )
        )
    )
    page, middle = PairPage(shell, masking), QStackedWidget()
    middle.addWidget(stage)
    middle.addWidget(page)
    shell.centre.addWidget(middle)
    shell.add_workspace(WORKSPACE, "layers-search-outline", "See what the predictors learn", side=browser, share=0.2)
    shell.add_tab(WORKSPACE, "Predictors", PredictorsTab(shell, masking))

    def follow(workspace: str) -> None:
        shell.stage = page if workspace == WORKSPACE else stage
        middle.setCurrentWidget(shell.stage)
        masking.set_active(workspace == WORKSPACE)

    shell.workspace_changed.connect(follow)
