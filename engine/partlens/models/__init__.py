"""Torch modules and losses, with no access to projects."""
