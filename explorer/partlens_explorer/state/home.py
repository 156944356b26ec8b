"""The person's data folder: their settings, the demo, and the projects made for shapes opened without one."""

from itertools import count
from pathlib import Path

from PySide6.QtCore import QSettings


class Home:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self.demo = self._folder / "Demo"
        self.settings = QSettings(str(self._folder / "settings.ini"), QSettings.Format.IniFormat)

    @property
    def last_project(self) -> Path | None:
        stored = self.settings.value("last_project")
        return Path(str(stored)) if stored else None

    @last_project.setter
    def last_project(self, root: Path) -> None:
        self.settings.setValue("last_project", str(root))
        self.settings.sync()

    def new_project_folder(self, source: Path) -> Path:
        """A free place for a project, named after what goes into it."""
        name = source.stem or "Shapes"
        folders = (self._folder / "Projects" / (f"{name} {number}" if number > 1 else name) for number in count(1))
        return next(folder for folder in folders if not folder.exists())
