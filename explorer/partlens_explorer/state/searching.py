"""The query, and the newest answer to it."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from partlens.search.results import SAVED_QUERIES, Hit, Likeness, Query, Results
from partlens.worker.requests import PrepareSearch, Search
from partlens_explorer.state.document import Document
from partlens_explorer.state.jobs import Job, Jobs, Lane


class Searching(QObject):
    changed = Signal()
    answered = Signal()  # a query other than the last one has its results

    def __init__(self, document: Document, jobs: Jobs, examples: Sequence[str] = ()) -> None:
        super().__init__()
        self._document, self._jobs, self.examples = document, jobs, examples
        self.query = Query()
        self.results: Results | None = None
        self.problem = ""
        self.preparing: Job | None = None
        self._prepared = False
        self._answered = Query()
        self._asked_at = 0
        jobs.engine_died.connect(self._notice_death)

    def hit(self, name: str) -> Hit | None:
        return next((hit for hit in self.results.hits if hit.item == name), None) if self.results else None

    def prepare(self) -> None:
        """Fetch CLIP and index the project, as one job that the next keystroke does not interrupt."""
        if not self._prepared and self.preparing is None:
            request = PrepareSearch(self._document.project.root)
            self.problem = ""
            self.preparing = self._jobs.start(request, "Preparing search", self._ready, self._fail, Lane.SEARCH)
            self.preparing.ended.connect(self._stop_preparing)
            self.changed.emit()

    def saved(self) -> list[Query]:
        stored = self._document.project.database.setting(SAVED_QUERIES) or []
        return [Query(each["text"], tuple(map(Likeness._make, each["like"]))) for each in stored]

    def toggle_saved(self) -> None:
        """Save the query, or forget it if it is saved."""
        queries = self.saved()
        queries = [each for each in queries if each != self.query] if self.query in queries else [*queries, self.query]
        stored = [{"text": each.text, "like": each.like} for each in queries]
        self._document.project.database.set_setting(SAVED_QUERIES, stored)
        self.changed.emit()

    def borrow(self, likeness: Likeness) -> None:
        """Add a shape or a part to the query, in place of any other for the same part."""
        others = tuple(each for each in self.query.like if each.part != likeness.part)
        self.search(replace(self.query, like=(*others, likeness)))

    def search(self, query: Query) -> None:
        self.query = query = replace(query, text=query.text.strip())
        self._jobs.withdraw(Search)
        if not query:
            self.results, self._answered = None, query
        elif self._prepared:
            self.problem, self._asked_at = "", self._document.seen
            self._jobs.ask(Search(self._document.project.root, query), "Searching", self._take, self._fail)
        else:
            self.prepare()
        self.changed.emit()

    def freshen(self) -> None:
        """Ask again if the project has changed since the results were ranked."""
        if self.results and self._asked_at != self._document.seen and not self._jobs.busy_with(Search):
            self.search(self.query)

    def _ready(self, _: None) -> None:
        self._prepared = True
        self.search(self.query)

    def _stop_preparing(self) -> None:
        self.preparing = None
        if not self._prepared and not self.problem:
            self.problem = "Preparing was cancelled. What it finished is kept."
        self.changed.emit()

    def _take(self, results: Results) -> None:
        is_new, self._answered = self.query != self._answered, self.query
        self.results = results
        self.changed.emit()
        if is_new:
            self.answered.emit()

    def _fail(self, reason: str) -> None:
        self.results, self.problem, self._answered = None, reason, Query()
        self.changed.emit()

    def _notice_death(self, lane: Lane) -> None:
        self._prepared &= lane is not Lane.SEARCH
