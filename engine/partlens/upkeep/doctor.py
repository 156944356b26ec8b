"""What this computer offers Partlens, and what to do about anything that it lacks."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path
from typing import NamedTuple

from partlens.files import user_folder

_ROOM_FOR_MODELS = 2 << 30
_DEBIAN_PACKAGES = "libgl1 libegl1 libgl1-mesa-dri libxcb-cursor0 libxkbcommon-x11-0"


class Finding(NamedTuple):
    name: str
    ok: bool
    found: str
    advice: str = ""


def examine() -> Iterator[Finding]:
    """Nothing is downloaded or changed."""
    yield Finding(
        "Partlens", True, f"{metadata.version('partlens')}, Python {platform.python_version()}, {sys.platform}"
    )
    yield _graphics()
    yield _folder("Data folder", user_folder())
    yield _library("COLMAP", "pycolmap", "Landmarks cannot be imported.")
    yield (torch := _library("PyTorch", "open_clip", "Search and training cannot run.", "torch"))
    if torch.ok:
        yield _device()
        yield from _models()


def _graphics() -> Finding:
    """Asks the window's own program, since Qt ends a process that has no display."""
    python = Path(sys.executable)
    is_bundle = getattr(sys, "frozen", False)
    command = [str(python.with_stem("partlens-explorer"))] if is_bundle else [str(python), "-m", "partlens_explorer"]
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        advice = "The command line works without one. For the window, use a desktop session, 'ssh -X' or 'xvfb-run'."
        return Finding("OpenGL", False, "there is no display", advice)
    answer = subprocess.run([*command, "--graphics"], capture_output=True, text=True, errors="replace", check=False)
    if answer.returncode:
        packages = f" On Debian and Ubuntu: sudo apt install {_DEBIAN_PACKAGES}" * (sys.platform == "linux")
        lines = answer.stderr.strip().splitlines() or ["the test crashed"]
        cause = next((line for line in lines if line.startswith("qt.")), lines[-1])
        return Finding("OpenGL", False, cause, f"The window needs OpenGL 3.2. Update the graphics driver.{packages}")
    is_software = any(name in answer.stdout for name in ("llvmpipe", "softpipe", "Software", "Basic Render"))
    advice = "This draws on the CPU, which works. A graphics driver makes large clouds smoother." * is_software
    return Finding("OpenGL", True, answer.stdout.strip(), advice)


def _library(name: str, module: str, loss: str, package: str | None = None) -> Finding:
    try:
        import_module(module)
    except Exception as error:  # a broken binary package raises anything
        return Finding(name, False, f"{type(error).__name__}: {error}", f"{loss} Install Partlens again.")
    return Finding(name, True, f"{package or module} {metadata.version(package or module)}")


def _device() -> Finding:
    import torch

    from partlens.models.device import best_device, has_bfloat16

    device = best_device()
    found = {"cpu": f"CPU, {os.cpu_count()} cores", "mps": "Apple GPU"}.get(device.type) or torch.cuda.get_device_name()
    advice = ""
    if device.type == "cpu" and shutil.which("nvidia-smi"):
        advice = (
            "PyTorch finds no NVIDIA GPU. Update its driver." if torch.version.cuda else "Install PyTorch for CUDA."
        )
    return Finding("Device", True, f"{found}, {'bfloat16' if has_bfloat16(device) else 'float32'}", advice)


def _models() -> Iterator[Finding]:
    from huggingface_hub import constants

    from partlens.upkeep.pretrained import models_for

    states = [(model, model.state()) for model in models_for()]
    for model, state in states:
        advice = f"It is needed for {model.purpose}. Run 'partlens fetch'." * (state != "stored")
        name = model.title.removeprefix("the ")
        yield Finding(name[0].upper() + name[1:], state == "stored", f"{model.repository} is {state}", advice)
    if any(state != "stored" for _, state in states):
        folder = _folder("Model folder", Path(constants.HF_HUB_CACHE))
        yield folder if folder.ok else folder._replace(advice=f"{folder.advice} HF_HOME names another folder.")


def _folder(name: str, path: Path) -> Finding:
    nearest = next(each for each in (path, *path.parents) if each.exists())
    free = shutil.disk_usage(nearest).free
    if not os.access(nearest, os.W_OK):
        return Finding(name, False, f"{path} is read-only", "Allow yourself to write there.")
    has_room = free >= _ROOM_FOR_MODELS
    return Finding(name, has_room, f"{path}, {free / 1e9:.1f} GB free", "" if has_room else "Free some space.")
