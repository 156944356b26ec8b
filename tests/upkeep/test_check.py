"""Damaged, moved and deleted files, and what `partlens check` says of them."""

import json
import shutil
import sqlite3

import numpy as np
import pytest
from typer.testing import CliRunner

from partlens.cli.main import app, main
from partlens.errors import ModelError, ProjectError
from partlens.files import scratch_for, sweep
from partlens.project import Project, runs
from partlens.project.copies import back_up
from partlens.project.photos import photo_bytes, photos_in
from partlens.search.searcher import Searcher
from partlens.upkeep.check import check_project
from support.every_kind import contents, leftovers, make_collection
from support.files import write
from support.store import ARM, fill, label, labels


def damage(path, where):
    """Changes one byte, in the middle of the first place that holds `where`."""
    data = bytearray(path.read_bytes())
    data[data.index(bytes(where)) + len(bytes(where)) // 2] ^= 1
    path.write_bytes(data)


def check(root):
    result = CliRunner().invoke(app, ["check", str(root), "--json"], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert result.exit_code == (not report["ok"]) == bool(report["problems"])
    return report


@pytest.mark.parametrize("kind", ["shapes", "photos", "landmarks"])
def test_a_moved_project_is_whole_and_one_changed_byte_is_found(kind, tmp_path):
    source, root = make_collection(kind, tmp_path)
    before, root = contents(root), root.rename(tmp_path / "moved to – é")
    shutil.rmtree(source)
    assert (contents(root), check(root)["ok"]) == (before, True)

    with Project(root) as project:
        item = project.items()[-1]
        data = project.cloud(item).points.data if item.points else photo_bytes(project, photos_in(project)[-1])
    damage(root / "shards" / item.shard, data)
    report = check(root)
    assert (report["damaged_items"], item.shard in report["problems"][0]) == ([item.name], True)
    assert contents(root) == before


def test_a_damaged_shape_is_never_shown_and_its_labels_still_reach_a_backup(project, tmp_path):
    first, second = fill(project)
    label(project, "a", 0, ARM)
    damage(project.root / "shards" / first.shard, project.cloud(first).points.data)
    project.shards.close()
    with pytest.raises(ProjectError, match="'a' cannot be read"):
        project.cloud(first)
    assert len(project.cloud(second)) == 12
    with pytest.raises(ProjectError, match=r"The backup is in .* is damaged"):
        back_up(project, tmp_path / "backup")
    with Project(tmp_path / "backup") as backup:
        assert labels(backup, "a")[0] == ARM


def test_damage_to_what_has_no_hash_of_its_own_is_found(tmp_path):
    with Project(make_collection("landmarks", tmp_path)[1]) as project:
        item = project.items()[-1]
        damage(project.root / "shards" / item.shard, project.shards.arrays(item)["poses"].data)
        assert "cameras" in check_project(project).problems[0]


def test_a_damaged_database_gets_a_message_and_no_traceback(project, monkeypatch, capsys):
    fill(project)
    query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'items'"
    page, size = project.database.execute(query).fetchone()
    with (project.root / "project.sqlite").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert "project.sqlite is damaged" in check(project.root)["problems"][0]
    monkeypatch.setattr("sys.argv", ["partlens", "info", str(project.root)])
    with pytest.raises(SystemExit, match="1"):
        main()
    assert "Restore it from a backup" in capsys.readouterr().err


def test_a_damaged_cache_gives_no_wrong_value(project):
    path, value = project.root / "cache.sqlite", np.arange(100).tobytes()
    path.write_bytes(b"not a database" * 100)
    project.cache.put("kind", {"key": value})
    project.cache.close()
    damage(path, value)
    with Project(project.root) as again:
        with pytest.raises(ProjectError, match="has been emptied"):
            again.cache.get("kind", "key")
        assert again.cache.missing("kind", ["key"]) == ["key"]


def test_a_cache_without_checksums_keeps_its_values(project):
    with sqlite3.connect(project.root / "cache.sqlite") as old:
        old.execute("CREATE TABLE entries (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key))")
        old.execute("INSERT INTO entries VALUES ('kind', 'old', x'01')")
    old.close()
    project.cache.put("kind", {"new": b"\2"})
    assert [project.cache.get("kind", key) for key in ("old", "new")] == [b"\1", b"\2"]
    assert not project.cache.repair()


def test_check_rebuilds_a_damaged_cache(trained):
    expected = [hit.item for hit in Searcher(trained).search("a red stool", 3).hits]
    query = "SELECT kind, key, value FROM entries ORDER BY rowid DESC"
    with sqlite3.connect(trained.root / "cache.sqlite") as cache:
        kind, key, value = cache.execute(query).fetchone()
        cache.execute("UPDATE entries SET value = ? WHERE kind = ? AND key = ?", (value[::-1], kind, key))
    cache.close()
    assert "cache was damaged" in check(trained.root)["notes"][0]
    updates = []
    hits = Searcher(trained).search("a red stool", 3, updates.append).hits
    assert ({hit.item for hit in hits}, updates) == (set(expected), [])


@pytest.mark.parametrize("name", ["model.safetensors", "run.json"])
def test_a_damaged_run_is_refused_and_can_be_deleted(trained, name):
    path = runs.run_folder(trained, "001") / name
    damage(path, path.read_bytes()[-2000:] if name != "run.json" else b"{")
    with pytest.raises(ModelError, match="runs --delete"):
        Searcher(trained)
    assert name in check(trained.root)["problems"][0]
    CliRunner().invoke(app, ["runs", str(trained.root), "--delete", "1"], catch_exceptions=False)
    assert (runs.active_run(trained), check(trained.root)["ok"]) == (None, True)


def test_a_run_that_is_needed_stays_and_its_number_is_never_used_again(project):
    def start(parent=None):
        return runs.start_run(project, {"name": "any"}, [], runs.labels_now(project), parent)

    first = start()
    second = start(first)
    with pytest.raises(ModelError, match="Run 002 needs run 001"):
        runs.delete_run(project, "001")
    with runs.in_training(project, second), pytest.raises(ModelError, match="being trained"):
        runs.delete_run(project, "002")
    with pytest.raises(ModelError, match="There is no run"):
        runs.delete_run(project, "..")
    weights = write(runs.run_folder(project, "002") / runs.MODEL_FILE, "weights")
    kinds = [f"index/{runs.weights_identity(weights)}/1", "index/another"]
    for kind in kinds:
        project.cache.put(kind, {"key": b"value"})
    runs.delete_run(project, "2")
    assert [project.cache.get(kind, "key") for kind in kinds] == [None, b"value"]
    assert [start().name, *(run.name for run in runs.list_runs(project))] == ["003", "001", "003"]


def test_sweeping_spares_a_writer_that_is_alive_and_the_users_files(project):
    dead, own = project.root / "runs" / "001" / f".{'0' * 32}.partial", project.root / ".notes.partial"
    (dead / "inner").mkdir(parents=True)
    own.touch()
    with scratch_for(project.root / "out") as alive:
        alive.touch()
        Project(project.root).close()
        sweep(project.root)
        assert (alive.exists(), dead.exists()) == (True, False)
    assert leftovers(project.root) == [own]


def test_the_doctor_says_what_is_missing_and_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    findings = {each["name"]: each for each in json.loads(CliRunner().invoke(app, ["doctor", "--json"]).stdout)}
    assert all(findings[name]["ok"] for name in ("PyTorch", "Device", "COLMAP"))
    assert all("partlens fetch" in findings[name]["advice"] for name in ("CLIP", "Name finder", "Backbone"))
    assert all(each["advice"] for each in findings.values() if not each["ok"])
