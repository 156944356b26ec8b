"""A dialog with every setting of a recipe."""

from collections.abc import Callable
from typing import get_args

from pydantic import BaseModel
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QTabWidget, QWidget

from partlens.errors import InputError
from partlens.training.recipe import Recipe
from partlens_explorer.panels.dialogs import Dialog
from partlens_explorer.panels.widgets import STRETCH, choices, column, form, label, row, scrolling


class RecipeDialog(Dialog):
    def __init__(self, parent: QWidget, recipe: Recipe, take: Callable[[Recipe], object]) -> None:
        super().__init__(parent, f"Settings of {recipe.name}", "Use these")
        self._recipe, self._take = recipe, take
        self.fields: dict[str, QCheckBox | QComboBox | QLineEdit] = {}
        self.problem = label(role="warning", wrap=True)
        tabs = QTabWidget(minimumHeight=420)
        tabs.addTab(self._page("", recipe), "Training")
        for name, title in (("model", "Model"), ("losses", "Loss weights"), ("captions", "Caption search")):
            if isinstance(settings := getattr(recipe, name, None), BaseModel):
                place = tabs.addTab(self._page(f"{name}.", settings), title)
                tabs.setTabEnabled(place, not (name == "model" and getattr(recipe, "fine_tune", False)))
        self.fill(tabs, self.problem, width=760)

    def accept(self) -> None:
        try:
            recipe = self._recipe.changed({key: _value(field) for key, field in self.fields.items()})
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self._take(recipe)
            super().accept()

    def _page(self, prefix: str, settings: BaseModel) -> QWidget:
        rows = {}
        for name, info in type(settings).model_fields.items():
            if info.description:
                field = self.fields[prefix + name] = _field(
                    prefix + name, getattr(settings, name), get_args(info.annotation)
                )
                field.setFixedWidth(200)
                rows[name] = row(field, label(info.description, "small"), STRETCH)
        return scrolling(column(form(rows), STRETCH, margin=10))


def _field(name: str, value: object, options: tuple[str, ...]) -> QCheckBox | QComboBox | QLineEdit:
    if isinstance(value, bool):
        return QCheckBox(checked=value, accessibleName=name)
    if not options:
        return QLineEdit(str(value), accessibleName=name)
    box = choices(name, {option: option for option in options})
    box.setCurrentText(str(value))
    return box


def _value(field: QCheckBox | QComboBox | QLineEdit) -> object:
    if isinstance(field, QCheckBox):
        return field.isChecked()
    return field.currentData() if isinstance(field, QComboBox) else field.text().strip()
