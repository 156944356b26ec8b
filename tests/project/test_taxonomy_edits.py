import pytest

from partlens.errors import InputError
from partlens.project import Project, Suggestion
from partlens.project import taxonomy_edits as edits
from partlens.project.taxonomy import find_part, read_taxonomy, write_taxonomy
from support.store import ARM, BACK, BASE, LEG, SEAT, fill, label, labels, new_item, picture


def apply(project, change, *arguments, **details):
    with project.edit("Taxonomy") as edit:
        return change(edit, *arguments, **details)


@pytest.fixture(autouse=True)
def _chairs(project):
    fill(project)


def test_a_renamed_part_keeps_its_labels_and_answers_to_its_old_name(project):
    apply(project, edits.change_part, LEG, name=" Front  Leg", colour="#ABCDEF")
    part = find_part(project.parts(), "leg")
    assert (part.id, part.name, part.colour) == (LEG, "front leg", "#abcdef")
    assert labels(project, "a")[2] == LEG


def test_a_merge_moves_labels_and_later_imports_follow_it(project):
    label(project, "b", 2, LEG)
    assert apply(project, edits.merge_parts, LEG, SEAT) == 2
    project.add_items([new_item("c", 3)])
    assert [project.segments(item)[2][3:5] for item in project.items()] == [
        (SEAT, "imported"),
        (SEAT, "confirmed"),
        (SEAT, "imported"),
    ]
    assert find_part(project.parts(), "legs").id == SEAT
    assert find_part(project.parts(), "base").fallback == SEAT


def test_retiring_hides_labels_and_suggestions_until_the_part_is_added_again(project):
    item = project.item("a")
    project.suggest([Suggestion(item.id, 3, ARM, 0.5, "test")])
    revision = project.revision
    assert apply(project, edits.retire_part, ARM) == 0
    assert [each.name for each in project.items_changed_since(revision)] == ["a"]
    assert apply(project, edits.retire_part, BACK) == 2
    assert [each.part for each in project.segments(item)] == [None, SEAT, LEG, None]
    assert apply(project, edits.add_part, "chair", "Back").id == BACK
    assert labels(project, "a") == [BACK, SEAT, LEG, None]


def test_moving_a_part_changes_the_order(project):
    apply(project, edits.move_part, ARM, -2)
    apply(project, edits.move_part, BACK, -1)
    assert [part.id for part in project.parts()] == [BACK, ARM, SEAT, LEG, BASE]


@pytest.mark.parametrize(
    ("change", "arguments", "details"),
    [
        (edits.add_part, ("chair", "SEAT"), {}),
        (edits.add_part, ("chair", " "), {}),
        (edits.add_part, ("chair", "wing"), {"colour": "red"}),
        (edits.change_part, (LEG,), {"name": "seat"}),
        (edits.merge_parts, (LEG, LEG), {}),
        (edits.retire_part, ("chair/wing",), {}),
    ],
)
def test_a_bad_change_is_refused_whole(project, change, arguments, details):
    before = picture(project)
    with pytest.raises(InputError):
        apply(project, change, *arguments, **details)
    assert picture(project) == before


def test_an_exported_taxonomy_gives_another_project_the_same_parts(project, tmp_path):
    apply(project, edits.change_part, LEG, name="foot", guideline='Two "lines"\nof text')
    apply(project, edits.add_part, "chair", "leg")
    write_taxonomy(project.parts(), tmp_path / "chair.toml")
    with Project.create(tmp_path / "empty") as empty, Project.create(tmp_path / "older") as older:
        fill(older)
        for other in (empty, older):
            assert apply(other, edits.import_taxonomy, tmp_path / "chair.toml") == []
            assert other.parts() == project.parts()


def test_an_imported_file_updates_by_name_and_keeps_the_rest(project, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text('category = "Chair"\n[[parts]]\nname = "Wing"\n[[parts]]\nname = "seat"\nguideline = "Sit."')
    before = picture(project)
    kept = apply(project, edits.import_taxonomy, file)
    assert [part.name for part in project.parts()] == ["wing", "seat", "back", "leg", "arm", "base"]
    assert [part.name for part in kept] == ["back", "leg", "arm", "base"]
    assert project.parts()[1].guideline == "Sit."
    assert project.parts()[1].colour == "#e69f00"
    assert len({part.colour for part in project.parts()}) == 6
    project.history.undo()
    assert picture(project) == before


def test_a_fallback_must_be_in_the_file(tmp_path):
    (tmp_path / "lamp.toml").write_text('category = "lamp"\n[[parts]]\nname = "shade"\nfallback = "top"')
    with pytest.raises(InputError, match="falls back on 'top'"):
        read_taxonomy(tmp_path / "lamp.toml")
