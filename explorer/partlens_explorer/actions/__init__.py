"""Everything a person can do, as records behind the menus, shortcuts, tooltips, palette and shortcut sheet."""

from partlens_explorer.actions.registry import MENUS, Action, Actions

__all__ = ["MENUS", "Action", "Actions"]
