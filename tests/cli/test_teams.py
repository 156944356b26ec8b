import json

import pytest
from typer.testing import CliRunner

from partlens.cli.main import app
from partlens.errors import InputError
from partlens.project import Project
from support.store import ARM, BACK, LEG, SEAT, fill, label, labels, new_item, picture


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.setenv("PARTLENS_AUTHOR", "tester")
    fill(project, "abcd")

    def run(*arguments, as_json=True):
        result = CliRunner().invoke(app, [*map(str, arguments), *["--json"] * as_json], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if as_json else result.stdout

    return run


def test_a_batch_goes_out_and_its_edits_come_back(run, project, tmp_path):
    root, file = project.root, tmp_path / "alice.edits"
    assert run("batch", root, tmp_path / "batch", "--share", "2/2")["items"] == 2
    with Project(tmp_path / "batch", "alice") as batch:
        label(batch, "b", 0, ARM)
        label(batch, "d", 0, ARM)
    label(project, "d", 0, LEG)
    assert run("edits", tmp_path / "batch", file)["authors"] == ["alice"]
    assert run("merge", root, file, as_json=False).splitlines() == [
        "alice.edits (alice): 1 applied, 1 left to review as conflicts.",
        "Agreement: 0.0% (0 of 1 segments that both labelled).",
    ]
    assert run("merge", root, file)["applied"] == 0
    assert "alice         Merge alice.edits (merged by tester)" in run("history", root, as_json=False)
    assert "d: part of segment 0 is 'leg' here, 'arm' for alice" in run("conflicts", root, as_json=False)
    run("conflicts", root, "--take", "theirs")
    assert (labels(project, "d")[0], run("conflicts", root)) == (ARM, [])
    assert [entry["author"] for entry in run("history", root, "--item", "b")] == ["alice"]


def test_a_backup_opens_and_undo_and_redo_work_from_the_shell(run, project):
    assert run("category", project.root, "table", "a") == {"items": 1, "set_aside": 2}
    with Project(run("backup", project.root)["backup"]) as backup:
        assert picture(backup) == picture(project)
    assert run("undo", project.root)["undone"].startswith("Change the category")
    assert labels(project, "a") == [BACK, SEAT, LEG, None]
    assert run("undo", project.root) == {"undone": None}
    run("redo", project.root)
    assert project.item("a").category == "table"


def test_the_taxonomy_is_edited_from_the_shell(run, project, tmp_path):
    root, file = project.root, tmp_path / "chair.toml"
    run("taxonomy", "export", root, "Chair", file)
    run("taxonomy", "add", root, "lamp", "base", "--colour", "#123456")
    with pytest.raises(InputError, match="chair/base, lamp/base"):
        run("taxonomy", "retire", root, "base")
    run("taxonomy", "change", root, "arm", "--name", "wing")
    assert run("taxonomy", "merge", root, "leg", "base") == {"labels": 4}
    assert run("taxonomy", "retire", root, "Seat") == run("taxonomy", "restore", root, "seat") == {"labels": 4}
    shown = {part["name"]: part["labels"] for part in run("taxonomy", "show", root) if part["category"] == "chair"}
    assert shown == {"back": 4, "seat": 4, "leg": 0, "wing": 0, "base": 4}
    assert run("taxonomy", "import", root, file) == {"kept": []}
    assert [part.name for part in project.parts("chair")] == ["back", "seat", "leg", "arm", "base"]


def test_a_source_label_is_given_a_part_but_a_confirmed_label_stays(run, project):
    project.add_items([new_item(name, ord(name), segment_names={3: "Wing"}) for name in "efg"])
    label(project, "e", 3, LEG)
    rows = run("sources", project.root, "--label", "wing", "arm")
    assert [(row["source"], row["part"], row["items"]) for row in rows[:2]] == [("Wing", "arm", 2), ("Wing", "leg", 1)]
    with pytest.raises(InputError, match="'tail'"):
        run("sources", project.root, "--label", "tail", "arm")
