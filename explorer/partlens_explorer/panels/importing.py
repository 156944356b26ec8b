"""Importing: dropped or chosen files, a preview with options, and the report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent, QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QLabel, QLayout, QLineEdit, QSpinBox, QWidget

from partlens.cloud import per_point
from partlens.exchange.options import ImportOptions, ImportReport, part_names
from partlens.formats.shape import MAX_POINTS, MESH_POINTS
from partlens.project import Project
from partlens.traits import TRAITS
from partlens.worker.requests import Import, MapParts, PreviewImport
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Dialog, Mode, PathField, choose_paths, show_report
from partlens_explorer.panels.item import UP_CHOICES, category_box
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, choices, clear, column, count, eliding, form, frame, label, row
from partlens_explorer.panels.workbench.teams import merge_files
from partlens_explorer.state.colouring import UNNAMED, numbered_colour, rgb
from partlens_explorer.state.jobs import Lane
from partlens_explorer.state.pictures import photo_image
from partlens_explorer.state.thumbnails import picture

if TYPE_CHECKING:
    from partlens.exchange.preview import Preview, Sample

_TYPING_MS = 400
_SAMPLES, _SAMPLE_SIZE = 6, 104
_KINDS = {
    "shapes": "3D shapes",
    "photos": "Photos, to search by description",
    "landmarks": "A landmark, with its 3D reconstruction",
}
_OWN_FIELDS = {"shapes": ("Category", "Up axis", "Parts", "Taxonomy", "Meshes", ""), "landmarks": ("Landmark",)}


def _sample_picture(sample: "Sample") -> QImage:
    colours = sample.colours
    if colours is None:
        table = {segment: rgb(numbered_colour(segment)) for segment in set(sample.segments.tolist())}
        colours = per_point(sample.segments, table, rgb(UNNAMED), "uint8")
    return picture(sample.points, colours)


def _sample_card(name: str, image: QImage) -> QWidget:
    shown, title = QLabel(alignment=Qt.AlignmentFlag.AlignCenter), eliding("small")
    pixmap = QPixmap.fromImage(image)
    pixmap.setDevicePixelRatio(max(image.width(), image.height()) / _SAMPLE_SIZE)
    shown.setPixmap(pixmap)
    shown.setFixedSize(_SAMPLE_SIZE, _SAMPLE_SIZE)
    title.setText(name)
    title.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return frame(column(shown, title, spacing=2))


class ImportDialog(Dialog):
    def __init__(self, shell: Shell, sources: list[Path]) -> None:
        super().__init__(shell, "Import", "Import")
        self._shell, self._sources = shell, tuple(sources)
        named = eliding("muted")
        named.setText(str(sources[0]) + (f" and {len(sources) - 1:,} more" if sources[1:] else ""))
        self.samples = row(spacing=6)
        self.summary = label("Looking at the files…", wrap=True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        strip = frame(row(STRETCH, self.samples, STRETCH, margin=8), "inset")
        strip.setMinimumHeight(_SAMPLE_SIZE + 40)

        self.kind = choices("Kind", {text: kind for kind, text in _KINDS.items()})
        self._chosen_kind: str | None = None
        self._previewed: str | None = None
        self.landmark = QLineEdit(placeholderText="From the folder's name, or type one")
        self.category = category_box(shell.document)
        self.category.setCurrentIndex(-1)
        typed_category = self.category.lineEdit()
        assert typed_category is not None
        typed_category.setPlaceholderText("From the files, or type one")
        self.up = choices("Up axis", {"Guess for each shape": None} | UP_CHOICES)
        self.parts = QLineEdit(placeholderText="Names of label numbers 0, 1, …, such as back, seat, leg, arm")
        self.captions = PathField("Captions", Mode.ExistingFile, "CSV, JSON or JSON Lines")
        self.taxonomy = PathField("Taxonomy", Mode.ExistingFile, "A TOML file for a new category", "*.toml")
        self.points = QSpinBox(minimum=1, maximum=MAX_POINTS, value=MESH_POINTS, singleStep=1000, suffix=" points each")
        self.points.setGroupSeparatorShown(True)
        self.level = choices("PartNet level", {f"PartNet level {level}": level for level in (1, 2, 3)})
        self.into = choices("Project", {f"This project ({shell.project.root.name})": False, "A new project": True})
        self.into.setCurrentIndex(shell.home.is_demo(shell.project.root))
        self.suggest = QCheckBox("Suggest parts for the unnamed segments", checked=True)
        self.level.hide()
        fields: dict[str, QWidget | QLayout] = {
            "Kind": self.kind,
            "Landmark": self.landmark,
            "Category": row(self.category, self.level, spacing=6),
            "Up axis": self.up,
            "Parts": self.parts,
            "Captions": self.captions.with_button(),
            "Taxonomy": self.taxonomy.with_button(),
            "Meshes": self.points,
            "Into": self.into,
            "": self.suggest,
        }
        self._form, self._rows = form(fields), list(fields)
        self.fill(named, strip, self.summary, self._form, width=_SAMPLES * (_SAMPLE_SIZE + 6) + 60)
        self._show_kind(shell.kind)
        (self.category if self.category.isVisibleTo(self) else self.go).setFocus()

        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._preview)
        for signal in (
            *(self.category.currentTextChanged, self.up.currentIndexChanged, self.level.currentIndexChanged),
            *(self.parts.textChanged, self.captions.textChanged, self.taxonomy.textChanged, self.landmark.textChanged),
        ):
            signal.connect(lambda: self._typing.start())
        self.kind.activated.connect(self._choose_kind)
        self.into.activated.connect(self._choose_project)
        self.finished.connect(self._finish)
        self._preview()

    def _options(self) -> ImportOptions:
        return ImportOptions(
            category=self.category.currentText().strip() or None,
            parts=part_names(self.parts.text()),
            captions=[self.captions.path] if self.captions.path else [],
            taxonomy=self.taxonomy.path,
            up=self.up.currentData(),
            level=self.level.currentData(),
            mesh_points=self.points.value(),
            kind=self._chosen_kind,
            landmark=self.landmark.text().strip() or None,
        )

    def _preview(self) -> None:
        project = self._shell.project
        is_new = self.into.currentData() or project.is_empty
        request = PreviewImport(project.root, self._sources, self._options(), afresh=is_new)
        self._shell.jobs.ask(request, "Looking at the files", self._show_preview, self.summary.setText, Lane.WORK)

    def _choose_kind(self) -> None:
        """A project that has items keeps its kind."""
        self._chosen_kind = self.kind.currentData()
        if self._chosen_kind != self._shell.kind and not self._shell.project.is_empty:
            self.into.setCurrentIndex(1)
        self._show_kind(self._chosen_kind)
        self._typing.start()

    def _choose_project(self) -> None:
        self._chosen_kind = self._previewed = None
        self._typing.start()

    def _show_kind(self, kind: str) -> None:
        self.kind.setCurrentIndex(self.kind.findData(kind))
        for its_kind, titles in _OWN_FIELDS.items():
            for title in titles:
                self._form.setRowVisible(self._rows.index(title), its_kind == kind)

    def _show_preview(self, preview: "Preview") -> None:
        self._previewed, noun = preview.kind, TRAITS[preview.kind].noun
        self._show_kind(preview.kind)
        advice = "" if preview.items or preview.captions else "\nIf the files are of another kind, choose it below."
        self.summary.setText(preview.summary() + advice)
        self.go.setText(f"Import {count(preview.items, noun)}" if preview.items else "Import")
        self.level.setVisible(any(layout.startswith("PartNet") for layout in preview.layouts))
        clear(self.samples)
        for sample in preview.samples:
            self.samples.addWidget(_sample_card(sample.name, _sample_picture(sample)))
        for name, data in preview.pictures[:_SAMPLES]:
            self.samples.addWidget(_sample_card(name, photo_image(data, 2 * _SAMPLE_SIZE)))
        if not self.samples.count():
            self.samples.addWidget(label("These files have no preview." if preview.items else f"No {noun}s", "muted"))
        self.adjustSize()

    def _finish(self, accepted: int) -> None:
        shell = self._shell
        self._typing.stop()
        shell.jobs.withdraw(PreviewImport)
        if not accepted:
            return
        sources, options, is_new = self._sources, self._options(), self.into.currentData()
        start = partial(_open_and_import, shell, sources, options, is_new, self.suggest.isChecked())
        if kind := options.kind or self._previewed:
            start(kind)
        elif is_new or shell.project.is_empty:  # which window the import needs is not known yet
            request = PreviewImport(shell.project.root, sources, options, afresh=True)
            shell.jobs.start(request, "Looking at the files", lambda preview: start(preview.kind))
        else:
            start(shell.kind)


def _open_and_import(
    shell: Shell, sources: tuple[Path, ...], options: ImportOptions, is_new: bool, suggest: bool, kind: str
) -> None:
    root = shell.home.project_for(sources[0], kind) if is_new else None
    in_window_of(
        shell, kind, root, partial(_import, sources, replace(options, kind=kind), suggest and kind == "shapes")
    )


def in_window_of(shell: Shell, kind: str, root: Path | None, then: Callable[[Shell], object]) -> None:
    """Hand `then` a window of this kind on another project, or else on this one, which must be empty or of the kind."""

    def start(window: Shell) -> None:
        if window.kind == kind:
            then(window)
        else:
            window.project.become(kind)
            window.open_project(window.project.root, start)

    with shell.notices.reporting():
        if root:
            shell.open_project(root, start)
        else:
            start(shell)


def show_import_report(shell: Shell, report: ImportReport) -> str:
    """Answers with its headline."""
    headline = report.summary().splitlines()[0]
    shell.notices.tell(headline)
    sections = {
        f"Refused: {len(report.refused):,}": [(each.source, each.reason) for each in report.refused],
        "Copies of each other": [(f"{each.item} and {each.of}", "") for each in report.duplicates],
        f"Nearly the same {report.noun} in two splits, which flatters scores": [
            (f"{each.item} and {each.of}", "") for each in report.near_duplicates
        ],
        "Notes": [(note, "") for note in report.notes],
    }
    if any(sections.values()):
        show_report(shell, "Nothing was imported" if report.failed else "Import finished", headline, sections)
    return headline


def _import(sources: tuple[Path, ...], options: ImportOptions, suggest: bool, shell: Shell) -> None:
    def finish(report: ImportReport) -> None:
        headline = show_import_report(shell, report)
        if suggest and report.imported:
            request = MapParts(shell.project.root)
            shell.jobs.start(request, "Suggesting parts", lambda said: shell.notices.tell(f"{headline} {said}"))

    shell.jobs.start(Import(shell.project.root, sources, options), "Importing", finish)


def offer_import(shell: Shell, sources: list[Path]) -> None:
    """Open the preview, unless what was given is a project to open or edits to merge."""
    if len(sources) == 1 and Project.exists(sources[0]):
        shell.open_project(sources[0])
    elif all(source.suffix.lower() == ".edits" for source in sources):
        merge_files(shell, sources)
    else:
        ImportDialog(shell, sources).open()


class _Drops(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        shell.setAcceptDrops(True)
        shell.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete them
            event.accept()
            if event.type() == QEvent.Type.Drop:
                offer_import(self._shell, paths)
        return bool(paths)


def install(shell: Shell) -> None:
    _Drops(shell)
    offer = partial(offer_import, shell)
    shell.commands.add(
        Action(
            "import",
            "Import files…",
            "File/exchange",
            "Ctrl+Shift+I",
            "Add meshes, scans, photos or captions",
            lambda: choose_paths(shell, "Import files", Mode.ExistingFiles, offer),
            "import",
        ),
        Action(
            "import-folder",
            "Import a folder…",
            "File/exchange",
            "Ctrl+Shift+L",
            "Add a folder or a whole data set",
            lambda: choose_paths(shell, "Import a folder", Mode.Directory, offer),
            "folder-plus-outline",
        ),
    )
