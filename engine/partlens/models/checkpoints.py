"""Tensors and their description in one safetensors file. Nothing is ever unpickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from partlens.errors import ModelError
from partlens.files import written_whole
from partlens.models.part_model import PartModel
from partlens.models.settings import ModelSettings

MODEL_FILE = "model.safetensors"


def save_tensors(path: Path, tensors: Mapping[str, Tensor], description: Mapping[str, Any]) -> None:
    with written_whole(path) as partial:
        save_file(
            {name: each.contiguous() for name, each in tensors.items()}, partial, {"json": json.dumps(description)}
        )


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            return tensors, json.loads(file.metadata()["json"])
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path} is missing or damaged. Train again.") from error


def save_model(folder: Path, model: PartModel) -> None:
    description = {"settings": model.settings.model_dump(), "parts": len(model.absent), "view_shape": model.view_shape}
    save_tensors(folder / MODEL_FILE, model.state_dict(), description)


def load_model(folder: Path) -> PartModel:
    tensors, description = load_tensors(folder / MODEL_FILE)
    model = PartModel(ModelSettings(**description["settings"]), description["parts"], tuple(description["view_shape"]))
    model.load_state_dict(tensors)
    return model.eval()
