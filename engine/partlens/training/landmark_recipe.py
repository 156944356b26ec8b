"""The settings of a run on landmarks. Importing this does not import torch."""

from partlens.training.recipe import Recipe


class LandmarkRecipe(Recipe):
    pass
