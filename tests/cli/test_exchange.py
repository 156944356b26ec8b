import json
import sys

import pytest

from partlens.cli.main import main
from support.files import THREE, write, write_cloud


@pytest.fixture
def run(monkeypatch, capsys):
    """Gives the exit status, standard output and standard error."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["partlens", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run_command


def test_import_label_split_and_export(run, tmp_path):
    project, table = tmp_path / "project", write(tmp_path / "t.csv", "item,segment,part,split\na,1,arm,val\n")
    write_cloud(tmp_path / "in" / "a.ply", THREE, label=[0, 1, 1])
    bad = write(tmp_path / "in" / "bad.ply", "ply")

    assert json.loads(run("import", project, tmp_path / "in", "--preview", "--json")[1])["shapes"] == 2
    assert not project.exists()
    status, output, _ = run(
        "import", project, tmp_path / "in", "--category", "Chair", "--parts", "back, seat", "--json"
    )
    assert (status, json.loads(output)["imported"]) == (0, 1)
    assert json.loads(output)["refused"] == [{"source": str(bad), "reason": "It has no complete PLY header."}]
    assert json.loads(run("label", project, table, "--json")[1])["confirmed"] == 1
    assert json.loads(run("split", project, table, "--json")[1])["splits"] == {"val": 1}
    assert run("export", project, tmp_path / "s.csv", "--format", "segments")[0] == 0
    assert (tmp_path / "s.csv").read_text().splitlines()[1:] == ["a,0,back,imported,val", "a,1,arm,confirmed,val"]
    status, output, error = run("export", project, tmp_path / "s.csv", "--format", "segments")
    assert (status, output, "--overwrite" in error) == (1, "", True)


def test_an_import_of_nothing_usable_fails_with_the_cause(run, tmp_path):
    status, output, error = run("import", tmp_path / "project", tmp_path / "typo.ply", "--json")
    assert (status, json.loads(output)["imported"]) == (1, 0)
    assert "typo.ply: There is no such file" in error
    assert run("import", tmp_path / "never", tmp_path, "--up", "sideways")[0] == 1
    assert not (tmp_path / "never").exists()
