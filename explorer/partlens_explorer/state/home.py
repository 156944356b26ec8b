"""The person's data folder: their settings, the demo, and the projects made for files opened without one."""

import hashlib
import json
from pathlib import Path

from PySide6.QtCore import QSettings

from partlens.project import Project

_REMEMBERED = 8


class Home:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self.demo = self._folder / "Demo"
        self.landmark_demo = self._folder / "Demo of landmarks"
        self.settings = QSettings(str(self._folder / "settings.ini"), QSettings.Format.IniFormat)

    @property
    def recent(self) -> list[Path]:
        """The projects that have been opened, newest first."""
        return [Path(root) for root in json.loads(str(self.settings.value("recent", "[]")))]

    def is_demo(self, root: Path) -> bool:
        return root in (self.demo, self.landmark_demo)

    def remember(self, root: Path) -> None:
        roots = [root, *(each for each in self.recent if each != root)]
        self.settings.setValue("recent", json.dumps(list(map(str, roots[:_REMEMBERED]))))
        self.settings.sync()

    def project_for(self, source: Path, kind: str | None = None) -> Path:
        """Where files go that were opened without a project. The same source finds its edits there again.

        The same photos can be both a collection and a landmark, so a second kind gets a second project.
        """
        digest = hashlib.sha256(bytes(source.resolve())).hexdigest()[:6]
        root = self._folder / "Projects" / f"{source.resolve().stem}-{digest}"
        if kind and Project.exists(root):
            with Project(root) as project:
                if project.kind != kind and not project.is_empty:
                    return root.with_name(f"{root.name}-{kind}")
        return root
