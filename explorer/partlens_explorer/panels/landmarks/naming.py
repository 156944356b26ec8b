"""The field into which concept names are typed."""

import re

from PySide6.QtWidgets import QLineEdit

from partlens.landmarks.concepts import add_concepts
from partlens_explorer.panels.shell import Shell
from partlens_explorer.state.landmark_tour import Tour


def typed_words(text: str) -> list[str]:
    """
    >>> typed_words(" portal,rose window; ")
    ['portal', 'rose window']
    """
    return [word for each in re.split(r"[,;，、\n\t]", text) if (word := each.strip())]


class NameField(QLineEdit):
    def __init__(self, shell: Shell, tour: Tour) -> None:
        super().__init__(placeholderText="Add concepts: portal, window, facade", accessibleName="New concepts")
        self._shell, self._tour = shell, tour
        self.setToolTip("Names with commas between. Enter adds them (Ctrl+G)")
        self.returnPressed.connect(self._add)

    def _add(self) -> None:
        shell = self._shell
        with shell.notices.reporting():
            added = add_concepts(shell.project, typed_words(self.text()))
            self.clear()
            shell.document.refresh()
            shell.notices.tell(f"Added {', '.join(concept.name for concept in added)}")
            self._tour.segment()
            if shell.stage.isVisible():
                shell.stage.setFocus()  # the next key is a command again
