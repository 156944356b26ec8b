"""Recipes: TOML files that hold everything a run can be told. Importing this does not import torch."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import partlens_resources
from partlens.errors import InputError
from partlens.training.landmark_recipe import LandmarkRecipe
from partlens.training.photo_recipe import PhotoRecipe
from partlens.training.recipe import Recipe
from partlens.training.shape_recipe import ShapeRecipe

_BUILT_IN = partlens_resources.ROOT / "recipes"
RECIPE_TYPES: dict[str, type[Recipe]] = {"shapes": ShapeRecipe, "landmarks": LandmarkRecipe, "photos": PhotoRecipe}


def recipe_names(kind: str = "shapes") -> list[str]:
    """The shipped recipes for a kind of collection, with the default first."""
    return sorted((path.stem for path in (_BUILT_IN / kind).glob("*.toml")), key=lambda name: (name != "default", name))


def load_recipe(name: str = "default", changes: Mapping[str, Any] | None = None, kind: str = "shapes") -> Any:
    """A kind's shipped recipe by name, or your own by its path. What a file leaves out has its default.

    >>> load_recipe("quick", {"seed": 3, "model.slots": "6"}).model.slots
    6
    """
    shipped = recipe_names(kind)
    path = _BUILT_IN / kind / f"{name.lower()}.toml" if name.lower() in shipped else Path(name)
    if not path.is_file():
        raise InputError(f"There is no recipe '{name}' for {kind}. Name a TOML file or one of: {', '.join(shipped)}.")
    try:
        settings = {"name": path.stem} | tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"Recipe '{name}' is not valid TOML: {error}") from error
    return RECIPE_TYPES[kind].checked(name, settings).changed(changes or {})
