"""The settings of a run on photos. Importing this does not import torch."""

from partlens.training.recipe import Recipe


class PhotoRecipe(Recipe):
    pass
