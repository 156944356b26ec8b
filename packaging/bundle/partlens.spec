# PyInstaller's recipe for the desktop bundle. Run it where Partlens is installed: pyinstaller partlens.spec
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import partlens_resources

here = Path(SPECPATH)
drawing = partlens_resources.ROOT / "icons" / "partlens.svg"
icon = str(Path(workpath, "partlens.png"))  # PyInstaller turns it into the platform's format
reader = QImageReader(str(drawing))
reader.setScaledSize(QSize(512, 512))
reader.read().save(icon)

own = ("partlens", "partlens_explorer", "partlens_resources")
with_data = (*own, "HanTa", "kernels", "open_clip", "py3langid", "superqt")
analysis = Analysis(
    [str(here / "entry.py")],
    # torchvision loads these by their paths.
    binaries=collect_dynamic_libs("torchvision", search_patterns=["*.so", "*.pyd", "*.dll", "*.dylib"]),
    datas=[
        *(each for package in with_data for each in collect_data_files(package)),
        *copy_metadata("partlens", recursive=True),
    ],
    # Requests reach the engine as pickles, and PyVista names its VTK modules in strings.
    hiddenimports=[*(each for package in own for each in collect_submodules(package)), "vtkmodules.all"],
    excludes=["tkinter", "triton"],  # triton is 900 MB, and only torch.compile uses it
    module_collection_mode={"open_clip": "pyz+py", "pyvista": "pyz+py"},  # they read their own source
)
# The graphics driver is the user's own, and cannot start beside older copies of these.
of_the_system = ("libstdc++.", "libgcc_s.", "libgbm.")
analysis.binaries = [each for each in analysis.binaries if not each[0].startswith(of_the_system)]
archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("partlens-explorer", False), ("partlens", True))
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="Partlens")

if sys.platform == "darwin":
    BUNDLE(folder, name="Partlens.app", icon=icon, version=version("partlens"), info_plist={"LSBackgroundOnly": False})
elif sys.platform == "linux":
    for path in (drawing, here / "partlens.desktop", here / "add-to-menu.sh"):
        shutil.copy(path, folder.name)
