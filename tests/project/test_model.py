"""Random edits, undos, redos and reopenings, against a model that copies its whole state for every step."""

import copy
import tempfile
from contextlib import suppress

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from partlens.errors import ConflictError
from partlens.project import Project, taxonomy_edits
from support.store import BACK, LEG, SEAT, fill, partition, point_labels, without_syncing

ITEMS = st.sampled_from("ab")
POINT = st.integers(0, 11)
POINTS = st.lists(POINT, min_size=1, max_size=8)
PLACE = st.integers(0, 20)
TEXTS = st.text('a é"\n', max_size=3)
FEW_STEPS = settings(max_examples=20, stateful_step_count=30)


class OneAuthor(RuleBasedStateMachine):
    """The model holds a group number and a label for each point; it knows nothing of segment ids."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = without_syncing(Project.create(self.folder.name, author="tester"))
        fill(self.project)
        item = {
            "groups": [point // 3 for point in range(12)],
            "labels": [(part, part and "imported") for part in (BACK, SEAT, LEG, None) for _ in range(3)],
            "captions": ["a chair"],
            "flags": ["", False, False],
        }
        parts = {part.id: part.name for part in self.project.parts()}
        self.state = {"a": item, "b": copy.deepcopy(item), "parts": parts, "retired": []}
        self.undone, self.done, self.serial = [], [], 100

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    def step(self, change_store, change_model):
        before, last = copy.deepcopy(self.state), self.project.history.next_undo()
        with self.project.edit("step") as edit:
            change_store(edit)
        change_model()
        if self.project.history.next_undo() != last:
            self.done.append(before)
            self.undone.clear()
        else:
            assert self.state == before

    def fresh(self):
        self.serial += 1
        return self.serial

    def part(self, place):
        return [*self.state["parts"], None][place % (len(self.state["parts"]) + 1)]

    def segment(self, name, point):
        return int(self.project.point_segments(self.project.item(name))[point])

    def members(self, name, point):
        groups = self.state[name]["groups"]
        return [row for row in range(12) if groups[row] == groups[point]]

    def relabel(self, change):
        for name in "ab":
            self.state[name]["labels"] = [change(*label) for label in self.state[name]["labels"]]

    @rule(name=ITEMS, points=POINTS, place=PLACE)
    def label_points(self, name, points, place):
        part, item = self.part(place), self.state[name]

        def model():
            rest = [point for point in points if not set(self.members(name, point)) <= set(points)]
            group = self.fresh()
            for point in points:
                item["labels"][point] = part, "confirmed"
                item["groups"][point] = group if point in rest else item["groups"][point]

        self.step(lambda edit: edit.label_points(self.project.item(name), np.array(points), part), model)

    @rule(name=ITEMS, point=POINT, place=PLACE)
    def label(self, name, point, place):
        part = self.part(place)

        def model():
            for row in self.members(name, point):
                self.state[name]["labels"][row] = part, "confirmed"

        self.step(lambda edit: edit.label(self.project.item(name), [self.segment(name, point)], part), model)

    @rule(name=ITEMS, points=POINTS, to=POINT)
    def move(self, name, points, to):
        item = self.state[name]

        def model():
            for point in points:
                item["groups"][point], item["labels"][point] = item["groups"][to], item["labels"][to]

        self.step(lambda edit: edit.move_points(self.project.item(name), points, self.segment(name, to)), model)

    @rule(name=ITEMS, text=TEXTS)
    def add_caption(self, name, text):
        captions = self.state[name]["captions"]
        self.step(lambda edit: edit.add_caption(self.project.item(name), text), lambda: captions.append(text))

    @rule(name=ITEMS, text=st.none() | TEXTS, place=PLACE)
    def change_caption(self, name, text, place):
        if captions := self.state[name]["captions"]:
            place %= len(captions)
            caption = self.project.captions(self.project.item(name))[place]

            def model():
                captions[place : place + 1] = [] if text is None else [text]

            self.step(lambda edit: edit.change_caption(caption, text), model)

    @rule(name=ITEMS, note=TEXTS, unsure=st.booleans(), removed=st.booleans())
    def flag(self, name, note, unsure, removed):
        def store(edit):
            edit.set_note(self.project.item(name), note)
            edit.set_unsure(self.project.item(name), unsure)
            edit.set_removed(self.project.item(name), removed)

        self.step(store, lambda: self.state[name].update(flags=[note, unsure, removed]))

    @rule(place=PLACE)
    def add_or_rename_part(self, place):
        part, name = self.part(place), f"part {self.fresh()}"
        self.step(
            lambda edit: (
                taxonomy_edits.change_part(edit, part, name=name)
                if part
                else taxonomy_edits.add_part(edit, "chair", name)
            ),
            lambda: self.state["parts"].update({part or f"chair/{name}": name}),
        )

    @rule(place=PLACE, other=PLACE)
    def merge_or_retire_part(self, place, other):
        source, target = self.part(place), self.part(other)
        if source is None or source == target:
            return

        def model():
            self.state["retired"].append((source, self.state["parts"].pop(source)))
            self.relabel(lambda part, status: (part, status) if part != source else (target or part, target and status))

        if target:
            self.step(lambda edit: taxonomy_edits.merge_parts(edit, source, target), model)
        else:
            self.step(lambda edit: taxonomy_edits.retire_part(edit, source), model)

    @rule()
    def restore_part(self):
        if self.state["retired"]:
            restored, name = self.state["retired"][-1]

            def model():
                self.state["retired"].pop()
                self.state["parts"][restored] = name
                self.relabel(lambda part, status: (part, "imported" if part == restored else status))

            self.step(lambda edit: taxonomy_edits.restore_part(edit, restored), model)

    @rule(backwards=st.booleans(), times=st.integers(1, 4))
    def undo_or_redo(self, backwards, times):
        source, other = (self.done, self.undone) if backwards else (self.undone, self.done)
        for _ in range(times):
            entry = self.project.history.undo() if backwards else self.project.history.redo()
            assert bool(entry) == bool(source)
            if source:
                other.append(self.state)
                self.state = source.pop()

    @rule()
    def reopen(self):
        self.project.close()
        self.project = without_syncing(Project(self.folder.name, "tester"))

    @rule(name=ITEMS, points=POINTS)
    def fail_half_way(self, name, points):
        with suppress(KeyboardInterrupt), self.project.edit("never") as edit:
            edit.move_points(self.project.item(name), points)
            edit.move_points(self.project.item(name), points[:1])
            raise KeyboardInterrupt

    @invariant()
    def the_store_matches_the_model(self):
        assert {part.id: part.name for part in self.project.parts()} == self.state["parts"]
        for name in "ab":
            item, model = self.project.item(name), self.state[name]
            assert point_labels(self.project, name) == [(status and part, status) for part, status in model["labels"]]
            assert partition(self.project, name) == sorted(map(list, {tuple(self.members(name, p)) for p in range(12)}))
            assert [caption.text for caption in self.project.captions(item)] == model["captions"]
            assert [item.note, item.unsure, item.removed] == model["flags"]


class TwoAuthors(RuleBasedStateMachine):
    """An undo or redo may be refused. If it is not, it changes only points that its own edit changed."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        first = Project.create(self.folder.name, author="alice")
        self.writers = [without_syncing(first), without_syncing(Project(self.folder.name, "bob"))]
        (self.item,) = fill(first, "a")
        self.effects = {}

    def teardown(self):
        for writer in self.writers:
            writer.close()
        self.folder.cleanup()

    def points(self):
        project = self.writers[0]
        return list(zip(project.point_segments(self.item).tolist(), point_labels(project, "a"), strict=True))

    @rule(who=st.integers(0, 1), points=POINTS, to=POINT, how=st.sampled_from(["split", "move", BACK, LEG]))
    def edit(self, who, points, to, how):
        project, before = self.writers[who], self.points()
        with project.edit("step") as edit:
            if how in ("split", "move"):
                edit.move_points(self.item, points, before[to][0] if how == "move" else None)
            else:
                edit.label(self.item, [before[to][0]], how)
        if entry := project.history.next_undo():
            self.effects.setdefault(entry.revision, (before, self.points()))

    @rule(who=st.integers(0, 1), backwards=st.booleans())
    def undo_or_redo(self, who, backwards):
        history, start = self.writers[who].history, self.points()
        try:
            entry = history.undo() if backwards else history.redo()
        except ConflictError:
            entry = None
        expected = list(start)
        if entry:
            sides = self.effects[entry.revision]
            for point, (old, new) in enumerate(zip(*(sides[::-1] if backwards else sides), strict=True)):
                if old != new:
                    assert start[point] == old
                    expected[point] = new
        assert self.points() == expected

    @invariant()
    def both_see_the_same_whole_item(self):
        assert partition(self.writers[0], "a") == partition(self.writers[1], "a")


TestOneAuthor, TestTwoAuthors = OneAuthor.TestCase, TwoAuthors.TestCase
TestOneAuthor.settings = TestTwoAuthors.settings = FEW_STEPS
