"""The light and dark themes: one set of colours each, applied as a palette and a style sheet."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

import partlens_resources

ICONS = partlens_resources.ROOT / "icons"
# qtawesome reads an icon's colour each time it paints, so changing these two in place recolours every icon.
_INK, _FAINT_INK = QColor(), QColor()


@dataclass(frozen=True)
class Colours:
    panel: str
    canvas: str  # behind the 3D view and the pages
    field: str
    hover: str
    line: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    chosen: str  # behind a selected row
    warning: str
    warning_fill: str


LIGHT = Colours(
    *("#ffffff", "#f3f4f7", "#f3f4f7", "#e9ebf0", "#dfe2e8", "#1c2230", "#5d6778", "#a3abb8"),
    *("#3d5fe0", "#ffffff", "#e4eafd", "#8a4b00", "#fff1d9"),
)
DARK = Colours(
    *("#1d2027", "#14161b", "#272b34", "#2f343f", "#323743", "#e4e7ee", "#9ba4b5", "#5f6878"),
    *("#7f9bff", "#10131a", "#2b3557", "#ffc46b", "#3d2f16"),
)


class Theme(QObject):
    changed = Signal()

    def __init__(self, dark: bool | None = None) -> None:
        """Without a choice, follow the system."""
        super().__init__()
        if QApplication.style().objectName() not in ("fusion", ""):  # a style sheet hides the style's name
            QApplication.setStyle("Fusion")
        self.set_dark(QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark if dark is None else dark)

    def set_dark(self, dark: bool) -> None:
        self.dark = dark
        self.colours = DARK if dark else LIGHT
        _INK.setRgb(QColor(self.colours.text).rgb())
        _FAINT_INK.setRgb(QColor(self.colours.faint).rgb())
        qtawesome.set_global_defaults(color=_INK, color_disabled=_FAINT_INK)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        template = Template(Path(__file__).with_name("theme.qss").read_text(encoding="utf-8"))
        sheet = template.substitute(asdict(self.colours), icons=ICONS.as_posix())
        if sheet != application.styleSheet():
            application.setPalette(_palette(self.colours))
            application.setStyleSheet(sheet)
        self.changed.emit()


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.field), QColor(colours.panel))
    for colour, roles in (
        (colours.panel, (role.Base, role.ToolTipText)),
        (colours.canvas, (role.AlternateBase,)),
        (colours.text, (role.Text, role.WindowText, role.ButtonText, role.HighlightedText, role.ToolTipBase)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.chosen, (role.Highlight,)),
        (colours.accent, (role.Link, role.Accent)),
        (colours.line, (role.Mid,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
