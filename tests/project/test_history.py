import pytest

from partlens.errors import ConflictError
from partlens.project import StoredDescription
from partlens.project.taxonomy_edits import add_part, change_part, retire_part
from support.store import ARM, BACK, LEG, SEAT, fill, label, label_points, labels, move, picture, second_writer


@pytest.fixture
def bob(project):
    fill(project)
    with second_writer(project) as opened:
        yield opened


def assert_undo_is_refused(project):
    before = picture(project)
    with pytest.raises(ConflictError, match="cannot be undone"):
        project.history.undo()
    assert picture(project) == before


def test_an_edit_made_without_seeing_anothers_is_refused(project, bob):
    seen = project.revision
    label(bob, "a", 0, ARM)
    with pytest.raises(ConflictError, match="bob has just changed"), project.edit("Mine", seen) as edit:
        edit.label(project.item("a"), [0], LEG)
    assert labels(project, "a")[0] == ARM

    with project.edit("Another item", seen) as edit:
        edit.label(project.item("b"), [0], LEG)
    assert labels(bob, "b")[0] == LEG


def test_each_author_undoes_only_their_own_edits(project, bob):
    label(project, "a", 0, ARM)
    label(bob, "a", 1, ARM)
    assert project.history.undo().author == "tester"
    assert project.history.undo() is None
    assert labels(bob, "a") == [BACK, ARM, LEG, None]
    assert [(entry.author, entry.state) for entry in bob.history.entries()] == [("bob", "done"), ("tester", "undone")]


def test_a_refused_undo_is_stepped_over(project, bob):
    label(project, "b", 0, ARM)
    label(project, "a", 0, ARM)
    label(bob, "a", 0, LEG)
    assert_undo_is_refused(project)
    assert project.history.undo().summary == "Label b/0"
    assert labels(project, "a")[0] == LEG


def test_undo_keeps_a_label_that_someone_changed_and_changed_back(project, bob):
    label(project, "a", 0, ARM)
    label(bob, "a", 0, LEG)
    label(bob, "a", 0, ARM)
    assert_undo_is_refused(project)


@pytest.mark.parametrize(
    "later",
    [
        lambda bob: label(bob, "a", 4, LEG),
        lambda bob: label(bob, "a", 0, LEG),
        lambda bob: (move(bob, "a", [0], 1), move(bob, "a", [3], 4)),  # leaves every size as it was
        lambda bob: move(bob, "a", [6]),
    ],
)
def test_a_point_move_that_someone_built_on_cannot_be_undone(project, bob, later):
    label_points(project, "a", [0, 1], ARM)
    later(bob)
    assert_undo_is_refused(project)


def test_a_point_move_is_undone_once_the_later_one_is(project, bob):
    before = picture(project)
    move(project, "a", [0])
    move(bob, "a", [1], 4)
    bob.history.undo()
    project.history.undo()
    assert picture(project) == before


def test_a_point_move_is_not_redone_on_top_of_other_moves(project, bob):
    move(bob, "a", [0], 1)
    move(project, "a", [0], 2)
    project.history.undo()
    bob.history.undo()
    move(bob, "a", [1], 1)  # the same sizes as before, from another point
    bob.history.undo()
    bob.history.redo()
    with pytest.raises(ConflictError, match="cannot be redone"):
        project.history.redo()


def test_undo_does_not_take_away_a_part_that_someone_uses(project, bob):
    with project.edit("Add") as edit:
        part = add_part(edit, "chair", "footrest")
    label(bob, "a", 3, part.id)
    assert_undo_is_refused(project)


def test_undo_does_not_bring_back_a_label_of_a_retired_part(project, bob):
    label(project, "a", 1, ARM)
    with bob.edit("Retire") as edit:
        retire_part(edit, SEAT)
    assert_undo_is_refused(project)


def test_undo_does_not_give_two_parts_one_name(project, bob):
    with project.edit("Rename") as edit:
        change_part(edit, ARM, name="armrest")
    with bob.edit("Add") as edit:
        add_part(edit, "chair", "arm")
    assert_undo_is_refused(project)


def test_nothing_done_is_no_step_and_no_revision(project, bob):
    label(project, "a", 0, ARM)
    revision = project.revision
    label(project, "a", 0, ARM)
    move(project, "a", [0], 0)
    project.history.redo()
    assert (project.revision, len(project.history.entries())) == (revision, 1)


@pytest.mark.parametrize("text", ["mine", None])
def test_caption_edits_are_undone_and_redone_across_rebuilds(project, bob, text):
    item = project.item("a")

    def describe(*sentences):
        bob.store_descriptions([(StoredDescription(item.id, "inputs", "rules", "{}"), sentences)])

    def captions():
        return {(each.text, each.model) for each in project.captions(item)} - {("a chair", None)}

    mine = {(text, None)} if text else set()
    describe("tall")
    seen = project.revision
    describe("tall", "wide")
    with project.edit("Caption", seen) as edit:
        edit.change_caption(project.captions(item)[1], text)
    describe("tall", "thin")
    project.history.undo()
    assert captions() == {("tall", "rules"), ("thin", "rules")}
    assert project.stored_description(item).inputs == ""
    describe("short")
    project.history.redo()
    assert captions() == {("short", "rules")} | mine
