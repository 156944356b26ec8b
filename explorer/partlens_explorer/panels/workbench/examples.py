"""Pictures of example segments, shown with a part's guideline."""

from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from partlens.project import Item, Part
from partlens.project.examples import Example, are_pinned, examples_of, pin_examples
from partlens_explorer.actions import Action
from partlens_explorer.panels.shell import Shell

_SIDE = 64
_COUNT = 4


def draw_segments(shell: Shell, painter: QPainter, area: QRect, item: Item, segments: frozenset[int]) -> None:
    """Paint the item with these segments standing out, once its picture is ready."""
    image = shell.thumbnails.get(item, highlight=segments)
    if image is not None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, image)


class ExampleStrip(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__(toolTip="Examples of this part. Select a segment and press O to pin one of your own.")
        self.setFixedHeight(_SIDE)
        self._shell = shell
        self._part: str | None = None
        self._found: dict[str, list[Example]] = {}
        shell.thumbnails.ready.connect(self.update)
        shell.document.changed.connect(self._forget)

    @property
    def examples(self) -> list[Example]:
        return self._found.get(self._part or "", [])

    def show_part(self, part: Part | None) -> None:
        self._part = part.id if part else None
        self._find()

    def showEvent(self, event: QShowEvent) -> None:
        self._find()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._part in self._found and not self.examples:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No segment has this label yet.")
            for place, (item, segments) in enumerate(self.examples):
                area = QRect(place * max(self.width() // _COUNT, _SIDE), 0, _SIDE, _SIDE)
                draw_segments(self._shell, painter, area, self._shell.project.item(item), segments)

    def _forget(self) -> None:
        self._found.clear()
        self._shell.background.withdraw(self)
        self._find()

    def _find(self) -> None:
        """Finding none of a rare part takes a look at every segment."""
        if (part := self._part) and part not in self._found and self.isVisible():
            self._shell.background.ask(self, partial(examples_of, part=part, count=_COUNT), partial(self._take, part))
        self.update()

    def _take(self, part: str, examples: list[Example]) -> None:
        self._found[part] = examples
        self.update()


def install(shell: Shell) -> None:
    scene, strip = shell.scene, ExampleStrip(shell)
    shell.under_guideline.addWidget(strip)
    shell.guideline_shown.connect(strip.show_part)

    def pinned() -> bool:
        return scene.item is not None and are_pinned(shell.project, scene.item, scene.selected_segments)

    def toggle() -> None:
        item, segments, pin = scene.item, scene.selected_segments, not pinned()
        if item:
            summary = f"{'Pin' if pin else 'Unpin'} an example in {item.name}"
            shell.document.edit(summary, lambda edit: pin_examples(edit, item, segments, pin))

    shell.commands.add(
        Action(
            "pin-example",
            "Example of its part",
            "Label/taxonomy",
            "O",
            "Show the selected segments beside their part's guideline",
            toggle,
            "pin-outline",
            enabled=lambda: scene.selection is not None,
            checked=pinned,
        )
    )
