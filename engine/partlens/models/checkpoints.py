"""Tensors and their description in one safetensors file. Nothing is ever unpickled."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from partlens.errors import damaged_run_file
from partlens.files import written_whole
from partlens.models.clip import Tails, empty_clip
from partlens.models.part_model import PartModel
from partlens.models.settings import ModelSettings


def save_tensors(path: Path, tensors: Mapping[str, Tensor], description: Mapping[str, Any]) -> None:
    packed = {name: each.detach().cpu().contiguous() for name, each in tensors.items()}
    record = {**description, "checksum": _checksum(packed)}
    with written_whole(path) as partial:
        partial.write_bytes(save(packed, {"json": json.dumps(record)}))  # `save_file` would keep others out


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            description = json.loads(file.metadata()["json"])
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged_run_file(path) from error
    if "checksum" in description and description.pop("checksum") != _checksum(tensors):
        raise damaged_run_file(path)
    return tensors, description


def _checksum(tensors: Mapping[str, Tensor]) -> int:
    """safetensors checks only its header, and damaged weights would give wrong answers without a word."""
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, checksum)
    return checksum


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
