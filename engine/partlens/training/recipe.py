"""What every recipe holds: the settings of the loop. Importing this does not import torch."""

from collections.abc import Mapping
from typing import Any, Self

import pydantic
from pydantic import Field

from partlens.errors import InputError
from partlens.models.settings import Settings


class Recipe(Settings):
    """Each kind of collection adds its own settings, and may give these other defaults."""

    name: str
    summary: str = ""
    seed: int = Field(default=0, ge=0, lt=1 << 31, description="Of the first weights and of every batch")
    steps: int = Field(default=300, ge=1, description="How many batches to learn from")
    validations: int = Field(default=4, ge=1, description="Spread evenly over the steps")
    learning_rate: float = Field(default=2e-3, gt=0, description="At its peak")
    clip_learning_rate: float = Field(default=1e-5, gt=0, description="For CLIP's layers, if any are trained")
    weight_decay: float = Field(default=0.05, ge=0, description="AdamW's")

    @property
    def opening_steps(self) -> int:
        """The first steps, which teach only a piece of the model. No weights are kept from them."""
        return 0

    @property
    def muon_rate(self) -> float:
        """The peak learning rate of a task's `underfitting` matrices."""
        return self.learning_rate

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other values for settings such as `steps` or `model.slots`."""
        settings = self.model_dump()
        for key, value in changes.items():
            table, _, setting = key.partition(".")
            if setting and isinstance(settings.get(table), dict):
                settings[table][setting] = value
            else:
                settings[key] = value
        return self.checked(self.name, settings)

    @classmethod
    def checked(cls, name: str, settings: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(settings)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            setting = ".".join(map(str, first["loc"])) or "losses"
            raise InputError(f"Recipe '{name}': {setting}: {first['msg']}.") from error
