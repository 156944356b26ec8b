"""The person's data folder: their settings, the demo, and the projects made for shapes opened without one."""

import hashlib
import json
from pathlib import Path

from PySide6.QtCore import QSettings

_REMEMBERED = 8


class Home:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self.demo = self._folder / "Demo"
        self.settings = QSettings(str(self._folder / "settings.ini"), QSettings.Format.IniFormat)

    @property
    def recent(self) -> list[Path]:
        """The projects that have been opened, newest first."""
        return [Path(root) for root in json.loads(str(self.settings.value("recent", "[]")))]

    def remember(self, root: Path) -> None:
        roots = [root, *(each for each in self.recent if each != root)]
        self.settings.setValue("recent", json.dumps(list(map(str, roots[:_REMEMBERED]))))
        self.settings.sync()

    def project_for(self, source: Path) -> Path:
        """Where shapes go that were opened without a project. The same source finds its edits there again."""
        digest = hashlib.sha256(bytes(source.resolve())).hexdigest()[:6]
        return self._folder / "Projects" / f"{source.resolve().stem}-{digest}"
