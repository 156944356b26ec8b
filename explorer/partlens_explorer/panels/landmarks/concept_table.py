"""The table of concepts and candidates."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from partlens.landmarks.concepts import ConceptRow, side_of, terms_of
from partlens.landmarks.labelling import mentions_in
from partlens.landmarks.words import Vocabulary
from partlens.project import Item
from partlens.project.photos import photo_of
from partlens_explorer.panels.grid import draw_fitted, draw_text
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import dot, tooltip

Index = QModelIndex | QPersistentModelIndex
_COLUMNS = {
    "Concept": (170, "Its name, and then its synonyms"),
    "Status": (88, "Only the kept ones label photos and are learnt"),
    "Side": (72, "Interior or exterior, for the metric Δ"),
    "Support": (72, "In how many landmarks mining found it"),
    "Coherence": (88, "How much its photos see the same 3D points, from 0 to 1. Unknown without enough of them in 3D"),
    "Labelled": (76, "How many photos have it as their label now"),
    "Examples": (0, ""),
}
_NUMBERS, _PICTURES = range(3, 6), 6
_ROW_HEIGHT = 54


def status_of(row: ConceptRow) -> str:
    if row.part is None:
        return "candidate"
    return "kept" if row.kept else "merged" if row.part.fallback else "dropped"


class ConceptModel(QAbstractTableModel):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self.rows: list[ConceptRow] = []
        self.labelled: Mapping[str, Sequence[int]] | None = None  # photos by concept id, once they are counted

    def show(self, rows: list[ConceptRow]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def examples_of(self, row: ConceptRow, most: int) -> tuple[list[Item], list[str]]:
        """Photos or, where all their files are missing, texts that have the word.

        A concept's are photos that have its label now, and a candidate's those that mining found it in.
        """
        ids, project = list(row.examples), self._shell.project
        if row.kept and row.part:
            own = (self.labelled or {}).get(row.part.id, ())
            ids = [*(each for each in ids if each in own), *own[:: len(own) // most + 1], *own[:most]]
        photos = [photo_of(project, project.item(each)) for each in dict.fromkeys(ids)]
        if pictures := [photo.item for photo in photos if not (photo.missing or photo.item.removed)]:
            return pictures[:most], []
        words = Vocabulary({row.word: terms_of(row.part) if row.part else [row.word]})
        texts = (found[-1].text for found in mentions_in(project, photos, words).values() if found)
        return [], list(dict.fromkeys(" ".join(text.split()) for text in texts))[:most]

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        title, (_, tip) = list(_COLUMNS.items())[section]
        roles = Qt.ItemDataRole
        return {roles.DisplayRole: title, roles.ToolTipRole: tip, roles.TextAlignmentRole: _alignment(section)}.get(
            roles(role)
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        row, place = self.rows[index.row()], index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return self._texts(row)[place]
        if role == Qt.ItemDataRole.DecorationRole and place == 0:
            return dot(row.part.colour if row.kept and row.part else "transparent")
        if role == Qt.ItemDataRole.ForegroundRole and not row.kept:
            return self._shell.palette().placeholderText()
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(row.reason)
        return _alignment(place) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def _texts(self, row: ConceptRow) -> tuple[str, ...]:
        part = row.part if row.kept else None
        return (
            row.word + (f"\nalso {', '.join(part.aliases)}" if part and part.aliases else ""),
            status_of(row),
            (part and side_of(part)) or "",
            "–" if row.landmarks is None else f"{row.landmarks:,}",
            "unknown" if row.coherence is None else f"{row.coherence:.2f}",
            f"{len(self.labelled.get(part.id, ())):,}" if part and self.labelled is not None else "",
            "",
        )


def _alignment(place: int) -> Qt.AlignmentFlag:
    flags = Qt.AlignmentFlag
    sideways = flags.AlignRight if place in _NUMBERS else flags.AlignHCenter if place == _PICTURES else flags.AlignLeft
    return sideways | flags.AlignVCenter


class _Pictures(QStyledItemDelegate):
    def __init__(self, shell: Shell, model: ConceptModel) -> None:
        super().__init__(shell)
        self._shell, self._model = shell, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        shell, area = self._shell, QRectF(option.rect).adjusted(18, 4, 0, -4)
        width = area.height() / shell.thumbnails.tallness
        row, room = self._model.rows[index.row()], max(int(area.width() // (width + 4)), 2)
        photos, texts = self._model.examples_of(row, room)
        painter.save()
        painter.setClipRect(option.rect)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for place, photo in enumerate(photos):
            box = QRectF(area.left() + place * (width + 4), area.top(), width, area.height())
            draw_fitted(painter, box, shell.thumbnails.get(photo))
        for text, side in zip(texts, (Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom), strict=False):
            draw_text(painter, area.toRect().adjusted(0, 6, -6, -6), text, shell.theme.colours.muted, side)
        painter.restore()


class ConceptTable(QTableView):
    def __init__(self, shell: Shell, model: ConceptModel) -> None:
        super().__init__(showGrid=False, wordWrap=False, tabKeyNavigation=False, accessibleName="Concepts")
        self.setModel(model)
        self.setItemDelegateForColumn(_PICTURES, _Pictures(shell, model))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        for place, (width, _) in enumerate(_COLUMNS.values()):
            header.resizeSection(place, width)
        header.setSectionResizeMode(_PICTURES, QHeaderView.ResizeMode.Stretch)
        shell.thumbnails.ready.connect(self.viewport().update)

    def keyboardSearch(self, search: str) -> None:
        """Letters are shortcuts here."""
