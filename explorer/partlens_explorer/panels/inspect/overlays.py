"""The colourings that only Inspect offers."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton

from partlens_explorer.actions import Action
from partlens_explorer.panels.inspect.slots import WORKSPACE
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.colouring import ColourMode

_TIPS = {
    ColourMode.ATTENTION: "The chosen slot's attention, as a heat map",
    ColourMode.DUSTBIN: "How far each point goes to the dustbin",
    ColourMode.UNCERTAINTY: "How unsure the model is of each point's part",
    ColourMode.DISAGREEMENT: "Where the model sees another part than the label",
}


def install(shell: Shell) -> None:
    colouring = shell.colouring
    more = QToolButton(checkable=True, focusPolicy=Qt.FocusPolicy.NoFocus, toolTip="More of the model's overlays")
    menu = QMenu(more, toolTipsVisible=True)
    more.setMenu(menu)
    more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    for number, (mode, tip) in enumerate(_TIPS.items(), 6):
        action = Action(
            f"colour-{mode.name.lower()}",
            f"Colour by {mode.value.lower()}",
            "View/colours",
            f"Alt+{number}",
            tip,
            partial(colouring.set_mode, mode),
            enabled=lambda: shell.workspace == WORKSPACE,
            checked=partial(lambda mode: colouring.mode is mode, mode),
        )
        shell.commands.add(action)
        menu.addAction(shell.commands[action.id])
    shell.colour_switch.addWidget(more)
    before = colouring.mode

    def show_mode() -> None:
        more.setText(f"{colouring.mode.value if colouring.mode in _TIPS else 'More'} ▾")
        more.setChecked(colouring.mode in _TIPS)

    def follow(workspace: str) -> None:
        """Inspect opens on the slots, and the other workspaces get their own colours back."""
        nonlocal before
        if workspace == WORKSPACE:
            before = colouring.mode
            colouring.set_mode(before if before.needs_model or not colouring.has_model else ColourMode.SLOT)
        elif not more.isHidden() and colouring.mode.needs_model:
            colouring.set_mode(before)
        more.setVisible(workspace == WORKSPACE)

    more.hide()
    show_mode()
    colouring.changed.connect(show_mode)
    shell.workspace_changed.connect(follow)
