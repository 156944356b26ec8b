"""The middle of a landmark's window: the 3D view or a photo, under a bar that says where the person is."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSlider, QStackedWidget, QWidget

from partlens.landmarks.reconstruction import Listed
from partlens_explorer.actions import Action
from partlens_explorer.panels.landmarks.cloud import CloudPane
from partlens_explorer.panels.landmarks.photo import PhotoPane
from partlens_explorer.panels.legend import Legend
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import (
    STRETCH,
    action_button,
    choices,
    column,
    count,
    eliding,
    fill,
    frame,
    label,
    row,
    tool_button,
)
from partlens_explorer.state.landmark_colours import Coloured, Look, share_text
from partlens_explorer.state.landmark_labels import Target
from partlens_explorer.state.landmark_tour import Tour

_ROOMY = 640  # pixels; a narrower stage, as beside search's hits, leaves out what the tabs also say


class Chooser(QWidget):
    def __init__(self, tour: Tour) -> None:
        super().__init__()
        self._site = tour.site
        self.landmark, self.reconstruction = choices("Landmark", {}), choices("Reconstruction", {})
        self.landmark.setToolTip("The landmark (Shift+L)")
        self.reconstruction.setToolTip("Which of its reconstructions (N, Shift+N)")
        layout = row(self.landmark, self.reconstruction, spacing=6)
        for place, share in enumerate((4, 3)):
            layout.setStretch(place, share)
        self.setLayout(layout)
        self.setMaximumWidth(400)
        self.landmark.activated.connect(lambda: self._site.choose(self._of(self.landmark.currentData())[0].item.id))
        self.reconstruction.activated.connect(lambda: self._site.choose(self.reconstruction.currentData()))
        for signal in (self._site.listed, self._site.changed):
            signal.connect(self._show)

    def _of(self, landmark: str) -> list[Listed]:
        return [each for each in self._site.reconstructions if each.landmark == landmark]

    def _show(self) -> None:
        if chosen := self._site.chosen:
            names = (each.landmark for each in self._site.reconstructions)
            fill(self.landmark, {name + " (unseen)" * (name in self._site.unseen): name for name in names})
            fill(self.reconstruction, {item.name: item.id for item, _ in self._of(chosen.landmark)})
            self.landmark.setCurrentIndex(self.landmark.findData(chosen.landmark))
            self.reconstruction.setCurrentIndex(self.reconstruction.findData(chosen.item.id))


class LandmarkStage(QWidget):
    def __init__(self, shell: Shell, tour: Tour) -> None:
        super().__init__()
        self._shell, self.tour, commands = shell, tour, shell.commands
        self.cloud, self.photo = CloudPane(shell, tour), PhotoPane(shell, tour)
        self._panes = QStackedWidget()
        for pane in (self.cloud, self.photo):
            self._panes.addWidget(pane)
        self.chooser = Chooser(tour)
        self.back = action_button(commands["back-to-3d"], text="←  Back to 3D  (Esc)")
        self.back.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.where, self.digits = eliding("muted"), label(role="target")
        top = row(self.back, self.chooser, self.where, self.digits, spacing=10)
        top.setContentsMargins(8, 5, 8, 0)
        for place, stretch in ((1, 4), (2, 1)):
            top.setStretch(place, stretch)
        self._top = frame(top, "drawer")
        self._top.setFixedHeight(self.back.sizeHint().height() + 6)

        for look in Look:
            action = commands[f"colour-{look.name.lower()}"]
            action.setIconText(look.value)
            shell.colour_switch.addWidget(tool_button(action))
        self.slider = QSlider(Qt.Orientation.Horizontal, maximum=100, accessibleName="φ", minimumWidth=60)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.setMaximumWidth(220)
        self.slider.setToolTip("φ: a concept is shown only where the model is surer than this (, and .)")
        self._phi, self.unlabelled, self.legend = label(), label(role="muted"), Legend()
        for each, widest in ((self._phi, "φ 0.00 "), (self.unlabelled, ">99% unlabelled ")):
            each.setFixedWidth(each.fontMetrics().horizontalAdvance(widest))
        self._threshold = frame(row(self._phi, self.slider, self.unlabelled, STRETCH, spacing=6))
        self._threshold.layout().setStretch(1, 100)  # type: ignore[union-attr]
        self._controls = row(row(frame(shell.colour_switch, "switch"), STRETCH), self._threshold, spacing=6)
        self._controls.setStretch(1, 1)
        bottom = column(self._controls, self.legend, spacing=4)
        bottom.setContentsMargins(10, 6, 10, 0)
        self._bottom = frame(bottom, "bottombar")
        self.setLayout(column(self._top, self._panes, self._bottom, spacing=0))
        self.layout().setStretch(1, 1)  # type: ignore[union-attr]
        self.setMinimumWidth(400)

        commands.add(
            Action(
                "landmark",
                "Choose a landmark",
                "View/picture",
                "Shift+L",
                "List the landmarks that have a reconstruction",
                self._list_landmarks,
                enabled=lambda: tour.site.reconstructions,
            )
        )
        self._colouring = QTimer(self, singleShot=True)  # one change sends several signals
        self._colouring.timeout.connect(self._show_colours)
        self.slider.valueChanged.connect(lambda value: tour.looks.set_phi(value / 100))
        for signal in (tour.looks.changed, tour.site.changed, shell.theme.changed):
            signal.connect(self._colouring.start)
        for signal in (
            tour.site.changed,
            tour.site.listed,
            shell.scene.selection_changed,
            shell.document.parts_changed,
        ):
            signal.connect(self._show_place)
        shell.background.changed.connect(lambda: self.where.setText(self._whereabouts()))
        shell.closing.connect(self._colouring.stop)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def resizeEvent(self, event: QResizeEvent) -> None:
        directions = self._controls.Direction
        self._controls.setDirection(directions.LeftToRight if self.width() >= _ROOMY else directions.TopToBottom)
        self.legend.set_lines(2 if self.width() >= _ROOMY else 3)
        self._show_place()

    def _list_landmarks(self) -> None:
        self.tour.site.leave_photo()
        self.chooser.landmark.showPopup()

    def _show_place(self) -> None:
        shell, site = self._shell, self.tour.site
        pane = self.photo if site.through else self.cloud
        if pane is not self._panes.currentWidget():
            had_keys = self.isAncestorOf(shell.focusWidget() or shell)
            self._panes.setCurrentWidget(pane)
            if had_keys:
                self.setFocus()
        self.back.setVisible(site.through and bool(site.reconstructions))
        self.chooser.setVisible(not site.through)
        self.where.setText(self._whereabouts())
        self._top.setVisible(shell.photo.item is not None or bool(site.reconstructions))
        self._bottom.setVisible(bool(site.reconstructions or shell.photo.image))
        target = self.tour.labelling.target
        self.digits.setVisible(bool(self.tour.concepts()) and (self.width() >= _ROOMY or target is not Target.NOTHING))
        self.digits.setText(digits_in_words(shell, target))
        self.digits.setEnabled(target is not Target.NOTHING)
        shell.commands.refresh()

    def _whereabouts(self) -> str:
        site = self.tour.site
        if not site.reconstructions:
            return "No 3D yet. Import a COLMAP model, or reconstruct the photos (Ctrl+B)."
        if site.is_reading:
            return "Reading…"
        if not site.through:
            return count(site.chosen.item.points, "point") if site.chosen else ""
        return site.chosen.item.name if site.chosen and site.view is not None else "This photo is in no reconstruction."

    def _show_colours(self) -> None:
        looks = self.tour.looks
        shown: Coloured | None = (self.photo if self.tour.site.through else self.cloud).show_colours()
        self.legend.explain(shown.legend if shown else [], looks.remark)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(100 * looks.phi))
        self._phi.setText(f"φ {looks.phi:.2f}")
        self._threshold.setEnabled(looks.has_confidence)
        share = shown.unlabelled if shown else None
        self.unlabelled.setText("" if share is None else f"{share_text(share)} unlabelled")
        self._shell.commands.refresh()


def digits_in_words(shell: Shell, target: Target) -> str:
    return {
        Target.SELECTION: f"Digits paint {count(shell.scene.selected_count, 'selected point')}",
        Target.PHOTO: "Digits label this photo",
        Target.NOTHING: "Select points to paint them",
    }[target]
