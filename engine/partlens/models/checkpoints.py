"""Tensors and their description in one safetensors file. Nothing is ever unpickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from partlens.errors import ModelError
from partlens.files import written_whole
from partlens.models.clip import Tails, empty_clip
from partlens.models.part_model import PartModel
from partlens.models.settings import ModelSettings


def save_tensors(path: Path, tensors: Mapping[str, Tensor], description: Mapping[str, Any]) -> None:
    packed = {name: each.contiguous() for name, each in tensors.items()}
    with written_whole(path) as partial:
        partial.write_bytes(save(packed, {"json": json.dumps(description)}))  # `save_file` would keep others out


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            return tensors, json.loads(file.metadata()["json"])
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path} is missing or damaged. Train again.") from error


def save_model(path: Path, model: PartModel) -> None:
    description = {"settings": model.settings.model_dump(), "parts": len(model.absent), "view_shape": model.view_shape}
    save_tensors(path, model.state_dict(), description)


def load_model(path: Path) -> PartModel:
    tensors, description = load_tensors(path)
    settings = ModelSettings(**description["settings"])
    tails = Tails(empty_clip(settings.clip), settings.clip_layers) if settings.clip_layers else None
    model = PartModel(settings, description["parts"], tuple(description["view_shape"]), tails)
    model.load_state_dict(tensors, assign=True)
    return model.eval()
