"""Recipes: TOML files that hold everything a run can be told. Importing this does not import torch."""

import tomllib
from pathlib import Path

import pydantic
from pydantic import Field

import partlens_resources
from partlens.errors import InputError
from partlens.models.settings import LossWeights, ModelSettings, Settings

_BUILT_IN = partlens_resources.ROOT / "recipes"


class Recipe(Settings):
    name: str
    summary: str = ""
    seed: int = Field(default=0, ge=0, lt=1 << 31)
    steps: int = Field(default=2000, ge=1)
    validations: int = Field(default=8, ge=1)  # spread evenly over the steps
    shapes: int = Field(default=64, ge=2)  # in a batch
    captions: int = Field(default=4, ge=1)  # of each shape in a batch, at most
    points: int = Field(default=384, ge=16, le=2048)  # of each shape in a batch
    mirror: bool = True  # swap left and right at random
    learning_rate: float = Field(default=2e-3, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    temperature: float = Field(default=0.07, gt=0)  # of every InfoNCE loss
    model: ModelSettings = ModelSettings()
    losses: LossWeights = LossWeights()


def recipe_names() -> list[str]:
    """The shipped recipes, with the default first."""
    return sorted((path.stem for path in _BUILT_IN.glob("*.toml")), key=lambda name: (name != "default", name))


def load_recipe(name: str = "default", steps: int | None = None, seed: int | None = None) -> Recipe:
    """A shipped recipe by name, or your own by its path. What a file leaves out has its default."""
    path = _BUILT_IN / f"{name}.toml" if name in recipe_names() else Path(name)
    if not path.is_file():
        raise InputError(f"There is no recipe '{name}'. Name a TOML file or one of: {', '.join(recipe_names())}.")
    overrides = {key: value for key, value in {"steps": steps, "seed": seed}.items() if value is not None}
    try:
        return Recipe.model_validate({"name": path.stem} | tomllib.loads(path.read_text("utf-8-sig")) | overrides)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"Recipe '{name}': {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    except ValueError as error:
        raise InputError(f"Recipe '{name}' is not valid TOML: {error}") from error
