import json
import sys

import pytest

from partlens.cli.main import main
from support.files import THREE, write, write_cloud
from support.furniture import box, furniture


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

    assert json.loads(run("import", project, tmp_path / "in", "--preview", "--json")[1])["items"] == 2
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


def test_from_bare_lamps_to_descriptions(run, tmp_path):
    project = tmp_path / "project"
    for height in (4, 5, 6):
        boxes = [box("", (-1, 1), (0, 0.2), (-1, 1)), box("", (-2, 2), (height, height + 2), (-2, 2))]
        lamp = furniture("", boxes, count=400)
        write_cloud(tmp_path / "lamps" / f"{height}.ply", lamp.cloud.points, segment=lamp.segments)
    run("import", project, tmp_path / "lamps")
    assert "'lamp' has no templates" in run("map", project)[1]
    run("label", project, write(tmp_path / "t.csv", "item,segment,part\n4,0,Foot\n4,1,shade\n5,0,foot\n"))
    assert json.loads(run("map", project, "--json")[1])["parts"] == {"lamp/foot": 1, "lamp/shade": 2}
    assert [json.loads(run("build", project, "--json")[1])["described"] for _ in range(2)] == [3, 0]
    assert [part["name"] for part in json.loads(run("describe", project, "6", "--json")[1])["parts"]] == [
        "foot",
        "shade",
    ]
    info = json.loads(run("info", project, "--json")[1])
    assert (info["kind"], info["items"], info["points"], info["captions"] >= 3) == ("shapes", 3, 1200, True)
