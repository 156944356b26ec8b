"""The Label tab: the concepts' keys, what they would label, and the clicked point's photos."""

from PySide6.QtWidgets import QWidget

from partlens_explorer.actions import Action
from partlens_explorer.actions.landmarks import CONCEPT_KEYS
from partlens_explorer.panels.landmarks.crops import PointPanel
from partlens_explorer.panels.landmarks.naming import NameField
from partlens_explorer.panels.landmarks.stage import digits_in_words
from partlens_explorer.panels.landmarks.words import LabelWords
from partlens_explorer.panels.part_keys import PartKeys
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import STRETCH, action_button, column, frame, heading, label, row, scrolling
from partlens_explorer.state.landmark_tour import Tour


class LabelTab(QWidget):
    def __init__(self, shell: Shell, tour: Tour) -> None:
        super().__init__()
        self._shell, self._tour, commands = shell, tour, shell.commands
        self.target, self.keys = heading(""), PartKeys(shell.pick_part, "no concept", CONCEPT_KEYS)
        self.names, self.words, self.point = NameField(shell, tour), LabelWords(shell, tour), PointPanel(shell, tour)
        advice = (
            "Type what you want to find, for a first segmentation from CLIP. Or mine them from the photos' categories."
        )
        mine = row(action_button(commands["mine"]), STRETCH)
        self._first = frame(column(label("No concepts yet", "title"), label(advice, "muted", wrap=True), mine))
        self._segment = action_button(commands["segment"], "primary", "Segment  (G)")
        commands["segment"].enabledChanged.connect(self._show)
        self._photo = frame(column(heading("This photo's label"), self.words, spacing=4))
        self.unseen = label(
            "This landmark is unseen, so its labels and paint teach nothing. Shift+U makes it seen.",
            "warning",
            wrap=True,
        )
        self._keyed = frame(column(self.target, self.keys, self.unseen, spacing=3))
        contents = column(self._first, self._keyed, self._photo, self.names, self._segment, STRETCH)
        contents.setContentsMargins(12, 8, 12, 6)
        rows = column(scrolling(contents), self.point, spacing=0)
        for place, share in enumerate((3, 2)):  # fixed, so that the crops stay under the pointer as one is opened
            rows.setStretch(place, share)
        self.setLayout(rows)
        commands.add(
            Action(
                "type-concepts",
                "Type concept names",
                "Label/concepts",
                "Ctrl+G",
                "Add concepts by name, and segment with them",
                self._type_names,
            )
        )
        for signal in (
            *(tour.site.changed, tour.site.listed, tour.site.point_picked),
            *(shell.scene.selection_changed, shell.document.parts_changed),
        ):
            signal.connect(self._show)

    def _type_names(self) -> None:
        self._shell.show_tab(self)
        self.names.setFocus()

    def _show(self) -> None:
        site, concepts, target = self._tour.site, self._tour.concepts(), self._tour.labelling.target
        self._first.setVisible(not concepts)
        self._keyed.setVisible(bool(concepts))
        self.keys.show_parts(concepts)
        self.unseen.setVisible(site.landmark in site.unseen)
        self.target.setText(digits_in_words(self._shell, target).upper())
        self._segment.setVisible(self._shell.commands["segment"].isEnabled())
        self._photo.setVisible(bool(concepts and site.through and self._shell.photo.item))
        self.point.setVisible(site.point is not None or not site.through)
