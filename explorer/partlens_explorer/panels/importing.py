"""Importing: dropped or chosen files, a preview with options, and the report."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent, QPixmap
from PySide6.QtWidgets import QCheckBox, QLabel, QLayout, QLineEdit, QSpinBox, QWidget

from partlens.cloud import per_point
from partlens.exchange.options import ImportOptions, ImportReport, part_names
from partlens.exchange.preview import Preview, Sample
from partlens.formats.discovery import SUFFIXES
from partlens.formats.shape import MAX_POINTS, MESH_POINTS
from partlens.project import Project
from partlens.worker.requests import Import, MapParts, PreviewImport
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Dialog, Mode, PathField, choose_paths, show_report
from partlens_explorer.panels.item import UP_CHOICES, category_box
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, choices, clear, column, count, eliding, form, frame, label, row
from partlens_explorer.panels.workbench.teams import merge_files
from partlens_explorer.state.colouring import UNNAMED, numbered_colour, rgb
from partlens_explorer.state.jobs import Lane
from partlens_explorer.state.thumbnails import picture

_TYPING_MS = 400
_SAMPLE_SIZE = 104


def _sample_picture(sample: Sample) -> QPixmap:
    colours = sample.colours
    if colours is None:
        table = {segment: rgb(numbered_colour(segment)) for segment in set(sample.segments.tolist())}
        colours = per_point(sample.segments, table, rgb(UNNAMED), "uint8")
    return QPixmap.fromImage(picture(sample.points, colours))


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
        self.into.setCurrentIndex(shell.project.root == shell.home.demo)
        self.suggest = QCheckBox("Suggest parts for the unnamed segments", checked=True)
        self.level.hide()
        fields: dict[str, QWidget | QLayout] = {
            "Category": row(self.category, self.level, spacing=6),
            "Up axis": self.up,
            "Parts": self.parts,
            "Captions": self.captions.with_button(),
            "Taxonomy": self.taxonomy.with_button(),
            "Meshes": self.points,
            "Into": self.into,
            "": self.suggest,
        }
        self.fill(named, strip, self.summary, form(fields), width=6 * (_SAMPLE_SIZE + 6) + 60)
        self.category.setFocus()

        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._preview)
        for signal in (
            *(self.category.currentTextChanged, self.up.currentIndexChanged, self.level.currentIndexChanged),
            *(self.parts.textChanged, self.captions.textChanged, self.taxonomy.textChanged),
        ):
            signal.connect(lambda: self._typing.start())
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
        )

    def _preview(self) -> None:
        request = PreviewImport(self._shell.project.root, self._sources, self._options())
        self._shell.jobs.ask(request, "Looking at the files", self._show_preview, self.summary.setText, Lane.WORK)

    def _show_preview(self, preview: Preview) -> None:
        self.summary.setText(preview.summary())
        self.go.setText(f"Import {count(preview.items, 'shape')}" if preview.items else "Import")
        self.level.setVisible(any(layout.startswith("PartNet") for layout in preview.layouts))
        clear(self.samples)
        for sample in preview.samples:
            shown, name = QLabel(pixmap=_sample_picture(sample), scaledContents=True), eliding("small")
            shown.setFixedSize(_SAMPLE_SIZE, _SAMPLE_SIZE)
            name.setText(sample.name)
            name.setAlignment(Qt.AlignmentFlag.AlignCenter)
            self.samples.addWidget(frame(column(shown, name, spacing=2)))
        if not preview.samples:
            self.samples.addWidget(label("Large files have no preview." if preview.items else "No shapes", "muted"))
        self.adjustSize()

    def _finish(self, accepted: int) -> None:
        shell = self._shell
        self._typing.stop()
        shell.jobs.withdraw(PreviewImport)
        if accepted:
            start = partial(_import, self._sources, self._options(), self.suggest.isChecked())
            if self.into.currentData():
                shell.open_project(shell.home.project_for(self._sources[0]), start)
            else:
                start(shell)


def _import(sources: tuple[Path, ...], options: ImportOptions, suggest: bool, shell: Shell) -> None:
    def finish(report: ImportReport) -> None:
        headline = report.summary().splitlines()[0]
        shell.notices.tell(headline)
        sections = {
            f"Refused: {len(report.refused):,}": [(each.source, each.reason) for each in report.refused],
            "The same points twice": [(f"{each.item} and {each.of}", "") for each in report.duplicates],
            "Nearly the same shape in two splits, which flatters scores": [
                (f"{each.item} and {each.of}", "") for each in report.near_duplicates
            ],
            "Notes": [(note, "") for note in report.notes],
        }
        if any(sections.values()):
            show_report(shell, "Nothing was imported" if report.failed else "Import finished", headline, sections)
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
    kinds = (
        f"Shapes and captions ({' '.join('*' + suffix for suffix in (*SUFFIXES, '.json', '.jsonl'))});;All files (*)"
    )
    shell.commands.add(
        Action(
            "import",
            "Import files…",
            "File/exchange",
            "Ctrl+Shift+I",
            "Add meshes, scans or captions",
            lambda: choose_paths(shell, "Import files", Mode.ExistingFiles, offer, kinds),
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
