"""The Review tab of landmarks: photos whose label disagrees with those of their neighbours in 3D."""

from typing import Any

from partlens.landmarks import review
from partlens.landmarks.review import Doubt, Verdict
from partlens.project import Part
from partlens.shapes.review_decisions import ConflictCard
from partlens.worker.concept_requests import RankPhotos
from partlens_explorer.actions.landmarks import CONCEPT_KEYS
from partlens_explorer.panels.landmarks.words import LabelWords
from partlens_explorer.panels.part_keys import PartKeys
from partlens_explorer.panels.photo_strip import PhotoStrip
from partlens_explorer.panels.queue import QueueTab, doubt_in_words
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import column, frame, heading
from partlens_explorer.state.colouring import part_swatch
from partlens_explorer.state.doubts import DoubtQueue, Rules
from partlens_explorer.state.landmark_tour import Tour

_NEIGHBOURS = 3


class ReviewTab(QueueTab):
    subject = "photos' labels"
    method = "Each photo's label is compared with those of the photos that see the same points."

    def __init__(self, shell: Shell, tour: Tour) -> None:
        rules = Rules(RankPhotos, "Ranking labels", review.is_open, review.decide, self._summary, review.WORTH_LISTING)
        super().__init__(shell, DoubtQueue(shell.document, shell.jobs, rules))
        self._tour = tour
        self.words, self.neighbours = LabelWords(shell, tour, with_verdict=False), PhotoStrip(shell, _NEIGHBOURS)
        self._keys = PartKeys(lambda part: self.if_in_sight(lambda: shell.pick_part(part)), "no concept", CONCEPT_KEYS)
        self._whose = heading("")
        self._evidence = frame(column(self._whose, self.neighbours, spacing=4))
        self._others = frame(column(heading("Or another concept"), self._keys, spacing=2))
        self.quoted.addWidget(self.words)
        for each in (self._evidence, self._others):
            self.extras.addWidget(each)
        shell.part_handlers.insert(0, self._take_concept)

    @property
    def all_clear(self) -> str:  # type: ignore[override]
        if not self._tour.site.reconstructions:
            return "Labels are checked against the photos that see the same 3D points. Import or make a reconstruction."
        if not self._tour.concepts():
            return "No photo has a label yet. Mine concepts or type their names, on the Label tab."
        return "No photo's label disagrees with those of its neighbours in 3D."

    def show_card(self, card: Any) -> None:
        for each in (self.words, self._evidence):
            each.setVisible(not isinstance(card, ConflictCard))
        self._others.setVisible(not isinstance(card, ConflictCard) or card.segment is not None)
        self._keys.show_parts(self._tour.concepts())
        super().show_card(card)

    def show_doubt(self, doubt: Doubt) -> None:
        given, suggested = (part_swatch(each, self._shell.document.parts) for each in (doubt.given, doubt.suggested))
        self.title.setText("Doubtful label")
        self.score.setText(doubt_in_words(doubt.score))
        self.reason.setText(doubt.reason)
        self.accept.offer("Change to", suggested)
        self.keep.offer("Keep", given)
        self.words.item = doubt.item
        self.words.show_label()
        self._whose.setText(f"Neighbours labelled {suggested.text}".upper())
        self.neighbours.show_items(doubt.neighbours[:_NEIGHBOURS])

    def bring_into_sight(self, card: Any) -> None:
        super().bring_into_sight(card)
        if card.item is None:
            return
        if self._shell.project.item(card.item).points:
            self._tour.site.leave_photo()
            self._shell.scene.select_segments([] if card.segment is None else [card.segment])
        else:
            self._shell.scene.select(None)
            self._tour.site.look_through()

    def in_sight(self) -> bool:
        card, shell = self.queue.card, self._shell
        shown = shell.photo.item if self._tour.site.through else shell.scene.item
        return card is not None and card.item in (None, shown and shown.id)

    def _take_concept(self, concept: Part | None) -> bool:
        """Only while the digit would label the card's own photo or points."""
        card, scene = self.queue.card, self._shell.scene
        if not (card and self.isVisible() and self.in_sight()):
            return False
        chosen = concept.id if concept else None
        if isinstance(card, ConflictCard):
            own = [] if self._tour.site.through else [card.segment]
            if card.segment is None or scene.selected_segments != own:
                return False
            self.queue.decide("changed", chosen)
        elif scene.selection is None:
            verdicts: dict[str | None, Verdict] = {card.doubt.suggested: "accepted", card.doubt.given: "rejected"}
            self.queue.decide(verdicts.get(chosen, "changed"), chosen)
        else:
            return False
        return True

    def _summary(self, doubt: Doubt, verdict: Verdict, chosen: str | None) -> str:
        concept = {"accepted": doubt.suggested, "rejected": doubt.given}.get(verdict, chosen)
        name = part_swatch(concept, self._shell.document.parts).text if concept else "no concept"
        return f"{'Keep' if concept == doubt.given else 'Label'} {{}} as {name}"
