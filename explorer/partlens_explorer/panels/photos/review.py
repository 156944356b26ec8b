"""The Review tab of photos: one caption at a time that does not seem to fit its photo."""

from operator import attrgetter

from partlens.photos import doubts
from partlens.photos.doubts import CaptionDoubt
from partlens.project import Edit
from partlens.shapes.review_decisions import Verdict
from partlens.worker.photo_requests import RankCaptions
from partlens_explorer.panels.photo_strip import PhotoStrip
from partlens_explorer.panels.queue import QueueTab, doubt_in_words
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.text_box import TextBox
from partlens_explorer.panels.widgets import clear, column, frame, heading, label
from partlens_explorer.state.colouring import Swatch
from partlens_explorer.state.doubts import DoubtCard, DoubtQueue, Rules


def _decide(edit: Edit, doubt: CaptionDoubt, verdict: Verdict, chosen: str | None) -> None:
    """The suggestion is to move the caption to a photo that it fits, or else to delete it."""
    if verdict == "accepted" and doubt.better_photo is not None:
        doubts.move(edit, doubt, edit.item(doubt.better_photo))
    else:
        {"accepted": doubts.delete, "rejected": doubts.keep, "skipped": doubts.skip}[verdict](edit, doubt)


def _summary(doubt: CaptionDoubt, verdict: Verdict, chosen: str | None) -> str:
    if verdict == "rejected":
        return "Keep a caption of {}"
    return "Delete a caption of {}" if doubt.better_photo is None else "Move a caption from {} to the photo it fits"


RULES = Rules(
    RankCaptions,
    "Ranking captions",
    lambda project, doubt: bool(doubts.still_open(project, [doubt])),
    _decide,
    _summary,
    doubts.WORTH_LISTING,
    attrgetter("caption.item"),
    attrgetter("caption.id"),
)


class CaptionReviewTab(QueueTab):
    queue: DoubtQueue
    subject = "captions"
    method = "Each caption is compared with its photo, and with all the others."
    all_clear = "Every caption seems to fit its photo."

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, DoubtQueue(shell.document, shell.jobs, RULES))
        self._shown: DoubtCard | None = None
        self.caption = TextBox(shell.notices, self._rewrite, "Caption")
        self.better, self._others = PhotoStrip(shell, columns=2), column(spacing=6)
        self._better_box = frame(column(heading("The caption fits this photo better"), self.better, spacing=4))
        self.quoted.addWidget(self.caption)
        self.extras.addWidget(self._better_box)
        self.extras.addLayout(self._others)
        self.add_answer("rewrite", "Rewrite it", "E", "Correct the caption's words", self._start_rewriting, _is_doubt)
        self.add_answer("delete", "Delete it", "X", "Delete the doubtful caption", self._delete, _offers_a_move)
        self.caption.left.connect(self._stop_rewriting)
        shell.closing.connect(self.caption.commit)

    def doubted_text(self) -> str | None:
        return self.queue.card.doubt.caption.text if self.isVisible() and _is_doubt(self.queue.card) else None

    def show_card(self, card: object) -> None:
        if card != self._shown:
            self.caption.wipe()
        self._shown = card if isinstance(card, DoubtCard) else None
        self.caption.setVisible(self._shown is not None)
        self._better_box.setVisible(_offers_a_move(card))
        clear(self._others)
        super().show_card(card)

    def show_doubt(self, doubt: CaptionDoubt) -> None:
        project = self._shell.project
        self.title.setText("Doubtful caption")
        self.score.setText(doubt_in_words(doubt.score))
        self.reason.setText(doubt.reason)
        self.caption.show_text(doubt.caption.text)
        self.keep.offer("", Swatch("Keep it", ""))
        if doubt.better_photo is None:
            self.accept.offer("", Swatch("Delete it", ""))
        else:
            self.accept.offer("Move it to", Swatch(project.item(doubt.better_photo).name, ""))
            self.better.show_items([doubt.better_photo])
        captions = project.captions(project.item(doubt.caption.item))
        others = [each.text for each in captions if each.id != doubt.caption.id]
        self._others.addWidget(heading("Its photo's other captions" if others else "Its photo has no other caption"))
        for text in others:
            self._others.addWidget(label(text, "muted", wrap=True))

    def _start_rewriting(self) -> None:
        self.caption.setFocus()
        self.caption.selectAll()

    def _stop_rewriting(self) -> None:
        self._shell.stage.setFocus()

    def _rewrite(self, text: str) -> bool:
        card = self._shown
        return card is not None and self.queue.settle(
            card, "Rewrite a caption of {}", lambda edit: doubts.rewrite(edit, card.doubt, text)
        )

    def _delete(self) -> None:
        card = self.queue.card
        self.queue.settle(card, "Delete a caption of {}", lambda edit: doubts.delete(edit, card.doubt))


def _is_doubt(card: object) -> bool:
    return isinstance(card, DoubtCard)


def _offers_a_move(card: object) -> bool:
    return isinstance(card, DoubtCard) and card.doubt.better_photo is not None
