import gzip
import json
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partlens.cloud import Orientation
from partlens.errors import InputError
from partlens.exchange import team_file
from partlens.exchange.team_export import export_edits
from partlens.exchange.team_merge import merge_edits
from partlens.project import Project, taxonomy_edits
from partlens.project.conflicts import open_conflicts
from partlens.project.copies import back_up, cut_batch
from partlens.project.settling import conflict_in_words, settle_conflict
from support.store import (
    ARM,
    BACK,
    BASE,
    LEG,
    SEAT,
    fill,
    label,
    label_points,
    labels,
    move,
    new_item,
    partition,
    picture,
    point_labels,
    without_syncing,
)


def exported(copy):
    path = copy.root.with_suffix(".edits")
    export_edits(copy, path, overwrite=True)
    return path


def merge(project, copy):
    return merge_edits(project, [exported(copy)])[0]


def disputes(project):
    return [(each.author, *conflict_in_words(project, each)) for each in open_conflicts(project.database)]


def settle(project, theirs):
    with project.edit("Settle") as edit:
        for conflict in open_conflicts(project.database):
            settle_conflict(project, edit, conflict, theirs)
    assert disputes(project) == []


def taxonomy(project, change, *arguments, **details):
    with project.edit("Taxonomy") as edit:
        return getattr(taxonomy_edits, change)(edit, *arguments, **details)


@pytest.fixture
def alice(project, tmp_path):
    cut_batch(project, fill(project)[::-1], tmp_path / "alice")  # so her item ids differ
    with Project(tmp_path / "alice", "alice") as copy:
        yield copy


@pytest.fixture
def bob(project, alice, tmp_path):
    back_up(project, tmp_path / "bob")
    with Project(tmp_path / "bob", "bob") as copy:
        yield copy


def test_a_merge_applies_what_agrees_and_queues_the_rest(project, alice, bob):
    for copy, parts in ((alice, (ARM, ARM, ARM)), (bob, (ARM, BASE))):
        for segment, part in enumerate(parts):
            label(copy, "a", segment, part)
    label(bob, "b", 3, LEG)
    before = picture(project)

    first, second = merge_edits(project, [exported(alice), exported(bob)])
    assert (first.applied, first.conflicts, first.agreement) == (3, 0, None)
    assert (second.applied, second.conflicts, second.agreement) == (1, 1, 50)
    assert (labels(project, "a"), labels(project, "b")[3]) == ([ARM, ARM, ARM, None], LEG)
    assert disputes(project) == [("bob", "part of segment 1", "arm", "base")]
    (entry,) = project.history.entries()
    assert (entry.author, entry.merged_by) == ("alice, bob", "tester")
    changes = project.history.changes(entry.revision)
    assert [each.credit for each in changes if each.table == "segments"] == ["alice"] * 3 + ["bob"]

    project.history.undo()
    assert (picture(project), disputes(project)) == (before, [])
    assert merge(project, bob).applied == 3


@pytest.mark.parametrize(("theirs", "part"), [(True, ARM), (False, LEG)])
def test_a_settled_conflict_stays_settled_when_the_file_is_merged_again(project, alice, theirs, part):
    label(alice, "a", 0, ARM)
    label(project, "a", 0, LEG)
    merge(project, alice)
    settle(project, theirs)
    before = (project.root / "project.sqlite").read_bytes()
    assert str(merge(project, alice)) == "alice.edits: nothing new."
    assert (project.root / "project.sqlite").read_bytes() == before
    assert labels(project, "a")[0] == part


def test_a_later_file_brings_only_the_news_and_an_older_one_nothing(project, alice, tmp_path):
    label(project, "a", 2, BASE)
    for segment in (0, 2, 1):
        label(alice, "a", segment, ARM)
    older = exported(alice).rename(tmp_path / "older.edits")
    merge_edits(project, [older])
    label(project, "a", 0, LEG)
    alice.history.undo()
    label(alice, "a", 2, BASE)
    merge_edits(project, [exported(alice), older])
    assert (labels(project, "a"), disputes(project)) == ([LEG, SEAT, BASE, None], [])


def test_splits_that_got_the_same_id_in_two_copies_stay_apart(project, alice):
    label_points(project, "a", [0], ARM)
    label_points(alice, "a", [6], BASE)
    assert project.segments(project.item("a"))[-1].id == alice.segments(alice.item("a"))[-1].id
    merge(project, alice)
    label(alice, "a", 4, SEAT)
    assert merge(project, alice).conflicts == 0
    assert [part for part, _ in point_labels(project, "a")[:9]] == [ARM, BACK, BACK, *[SEAT] * 4, LEG, LEG]


def test_overlapping_selections_conflict_only_where_they_overlap(project, alice):
    label_points(project, "a", [0, 1], ARM)
    label_points(alice, "a", [1, 2], LEG)
    merge(project, alice)
    assert [part for part, _ in point_labels(project, "a")[:3]] == [ARM, ARM, LEG]
    settle(project, theirs=True)
    assert [part for part, _ in point_labels(project, "a")[:3]] == [ARM, LEG, LEG]


def test_a_join_does_not_swallow_a_label_confirmed_here(project, alice):
    move(alice, "a", [0, 1, 2], 1)
    label(project, "a", 0, BACK)
    merge(project, alice)
    assert disputes(project) == [("alice", "part of segment 0", "back", "seat")]


def test_notes_captions_and_orientations_conflict_too(project, alice):
    for copy, up in ((project, "z"), (alice, "x")):
        with copy.edit("Details") as edit:
            item = copy.item("a")
            edit.set_note(item, copy.history.author)
            edit.set_orientation(item, Orientation(up))
            edit.change_caption(copy.captions(item)[0], None if copy is project else "a stool")
            edit.add_caption(item, "typed by both")
    merge(project, alice)
    assert sorted(each[1:] for each in disputes(project)) == [
        ("caption", "deleted", "a stool"),
        ("note", "tester", "alice"),
        ("orientation", "z up, turned 0°", "x up, turned 0°"),
    ]
    settle(project, theirs=True)
    assert picture(project) == picture(alice)


def test_labels_find_their_part_after_a_rename_a_merge_or_a_retirement(project, alice):
    for segment, part in enumerate((ARM, BASE, SEAT)):
        label(alice, "a", segment, part)
    taxonomy(project, "change_part", ARM, name="armrest")
    taxonomy(project, "merge_parts", BASE, LEG)
    taxonomy(project, "retire_part", SEAT)
    merge(project, alice)
    assert labels(project, "a") == [ARM, LEG, LEG, None]
    assert disputes(project) == [("alice", "part of segment 2", "leg", "seat")]
    settle(project, theirs=True)
    assert labels(project, "a") == [ARM, LEG, SEAT, None]


def test_retiring_a_part_that_is_still_in_use_here_is_asked_first(project, alice):
    project.add_items([new_item("c", 3)])
    taxonomy(alice, "merge_parts", LEG, BASE)
    merge(project, alice)
    assert disputes(project) == [("alice", "use of the part 'leg'", "in use", "merged into base")]
    settle(project, theirs=True)
    assert labels(project, "c")[2] == BASE


def test_a_new_part_whose_name_is_taken_here_gets_its_authors_name(project, alice):
    taxonomy(project, "change_part", ARM, name="wing")
    label(alice, "a", 0, taxonomy(alice, "add_part", "chair", "wing").id)
    merge(project, alice)
    assert (project.parts()[-1].name, labels(project, "a")[0]) == ("wing (alice)", "chair/wing")


def test_a_new_category_does_not_set_aside_a_label_confirmed_here(project, alice):
    with alice.edit("Tables") as edit:
        for item in alice.items():
            edit.set_category(item, "table")
    label(project, "a", 3, ARM)
    merge(project, alice)
    assert disputes(project) == [("alice", "category", "chair", "table")]
    assert labels(project, "a") == [BACK, SEAT, LEG, ARM]
    assert labels(project, "b") == [None, None, "table/leg", None]


def test_items_match_by_their_points(alice, tmp_path):
    for name in "ab":
        label(alice, name, 0, ARM)
    with Project.create(tmp_path / "other") as other:
        other.add_parts(alice.parts())
        other.add_items([new_item("a", 1), replace(new_item("c", ord("b")), segments=np.zeros(12, np.int32))])
        with pytest.raises(InputError, match="No item of alice"):
            merge(other, alice)
        other.add_items([new_item("renamed", ord("a"))])
        assert merge(other, alice).unmatched == {"b": "it was imported with other segments"}
        assert (labels(other, "a")[0], labels(other, "renamed")[0]) == (BACK, ARM)
        other.add_items([new_item("b", ord("b"))])
        assert merge(other, alice).applied == 1


def rewritten(change):
    def spoil(data):
        content = json.loads(gzip.decompress(data))
        change(content)
        return gzip.compress(json.dumps(content).encode())

    return spoil


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-20], "not a whole"),
        (lambda data: b"item,segment,part", "not a whole"),
        (lambda data: gzip.compress(b" " * 20_001), "limit"),
        (rewritten(lambda content: content.update(version=2, items=1)), "newer Partlens"),
        (rewritten(lambda content: content.update(edits=[])), "does not list"),
        (rewritten(lambda content: content["items"][0].update(point_sets=["AAAA"])), "damaged"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_merged(project, alice, bob, monkeypatch, spoil, cause):
    monkeypatch.setattr(team_file, "MAX_BYTES", 20_000)
    label(bob, "b", 0, ARM)
    label_points(alice, "a", [0], ARM)
    bad = exported(alice)
    bad.write_bytes(spoil(bad.read_bytes()))
    revision = project.revision
    with pytest.raises(InputError, match=f"alice.edits.*{cause}"):
        merge_edits(project, [exported(bob), bad])
    assert project.revision == revision


def test_an_export_needs_edits_and_never_overwrites_unasked(alice, tmp_path):
    with pytest.raises(InputError, match="nothing to export"):
        exported(alice)
    label(alice, "a", 0, ARM)
    with pytest.raises(InputError, match="already exists"):
        export_edits(alice, exported(alice))


POINTS = st.lists(st.integers(0, 11), min_size=1, max_size=6)
LABELLING = st.tuples(st.just("label"), POINTS, st.sampled_from([ARM, LEG, None]))
OTHERS = ["split", "join", "caption", "turn", "rename", "retire", "restore", "combine", "undo", "redo", "merge"]
STEPS = st.lists(LABELLING | st.tuples(st.sampled_from(OTHERS), POINTS, st.sampled_from([ARM, LEG])), max_size=14)


def perform(project, kind, points, part):
    item = project.item("a")
    if kind in ("undo", "redo"):
        return getattr(project.history, kind)()
    with suppress(InputError), project.edit(kind) as edit:
        return {
            "label": lambda: edit.label_points(item, points, part),
            "split": lambda: edit.move_points(item, points),
            "join": lambda: edit.move_points(item, points, project.point_segments(item)[points[0]]),
            "caption": lambda: edit.put_caption(item, part, {"text": f"{part} {points}", "model": None}),
            "turn": lambda: edit.set_orientation(item, Orientation("y", points[0])),
            "rename": lambda: taxonomy_edits.change_part(edit, part, name=f"{part} {points[0]}"),
            "retire": lambda: taxonomy_edits.retire_part(edit, part),
            "restore": lambda: taxonomy_edits.restore_part(edit, part),
            "combine": lambda: taxonomy_edits.merge_parts(edit, part, SEAT),
            "merge": lambda: None,
        }[kind]()


def project_and_batch(stack, shared):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    project = without_syncing(stack.enter_context(Project.create(folder / "project", author="tester")))
    items = fill(project, "a")
    for step in shared:
        perform(project, *step)
    cut_batch(project, items, folder / "alice")
    alice = stack.enter_context(Project(folder / "alice", "alice"))
    without_syncing(alice)
    with alice.edit("Begin") as edit:
        edit.set_note(alice.item("a"), "begun")
    return project, alice


@given(STEPS, STEPS)
def test_merging_into_an_untouched_project_makes_it_equal_to_the_batch(shared, steps):
    with ExitStack() as stack:
        project, alice = project_and_batch(stack, shared)
        for step in [*steps, ("merge", [0], None)]:
            perform(alice, *step)
            if step[0] == "merge":
                merge(project, alice)
                assert (picture(project), disputes(project)) == (picture(alice), [])


@given(st.lists(LABELLING, max_size=5), st.lists(LABELLING, max_size=5))
def test_each_point_follows_the_three_way_rule(ours, theirs):
    with ExitStack() as stack:
        project, alice = project_and_batch(stack, [])
        for copy, steps in ((project, ours), (alice, theirs)):
            for step in steps:
                perform(copy, *step)
        before, mine, hers = picture(project), point_labels(project, "a"), point_labels(alice, "a")
        merge(project, alice)
        both = list(zip(mine, hers, strict=True))
        assert point_labels(project, "a") == [own if own[1] == "confirmed" else other for own, other in both]
        settle(project, theirs=True)
        assert point_labels(project, "a") == [other if other[1] == "confirmed" else own for own, other in both]
        assert partition(project, "a")
        while project.history.undo().summary == "Settle":
            pass
        assert picture(project) == before


@given(STEPS, STEPS, STEPS)
def test_whatever_both_did_a_merge_keeps_our_labels_and_can_be_settled(shared, ours, theirs):
    with ExitStack() as stack:
        project, alice = project_and_batch(stack, shared)
        base = point_labels(project, "a")
        for copy, steps in ((project, ours), (alice, theirs)):
            for step in steps:
                perform(copy, *step)
        before = point_labels(project, "a")
        report = merge(project, alice)
        for old, own, merged in zip(base, before, point_labels(project, "a"), strict=True):
            assert merged == own or own[1] != "confirmed" or own in (old, (SEAT, old[1]))  # "combine" makes seats
        assert bool(report.conflicts) == bool(disputes(project))
        settle(project, theirs=True)
        assert {part for part, _ in point_labels(project, "a")} <= {None, *(part.id for part in project.parts())}
        assert partition(project, "a")
