import json

import numpy as np
import pytest
from typer.testing import CliRunner

from partlens.cli.main import app
from partlens.errors import InputError, ModelError


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def test_train_eval_and_search_give_the_promised_keys(trained):
    changes = ("--set", "steps=2", "--set", "validations = 1", "--set", "model.slots=5")
    assert run("train", trained.root, "--recipe", "quick", *changes, "--json")["settings"]["model"]["slots"] == 5
    assert [each["active"] for each in run("runs", trained.root, "--use", "1", "--json")] == [True, False]
    scores = run("eval", trained.root, "--json")
    assert set(scores["text_to_shape"]) == set(scores["shape_to_text"]) == {"rr@1", "rr@5", "ndcg@5"}
    assert f"{scores['part_miou']:.1f}" in run("eval", trained.root, "--split", "TEST")
    assert run("eval", trained.root, "--run", "002", "--json")["part_miou"] < scores["part_miou"]
    hits = run("search", trained.root, "a green stool", "-k", 2, "--json")
    assert [hit["item"].split("-", 1)[1] for hit in hits] == ["green-stool"] * 2
    assert hits[0]["score"] >= hits[1]["score"]
    assert "red-chair" in run("search", trained.root, "--like", "test-red-chair:Back", "-k", 1)
    assert "blue" in run("captions-for", trained.root, "test-blue-chair", "-k", 1, "--json")[0]["text"]
    assert run("health", trained.root, "--json")["healthy"]


def test_inspect_saves_arrays_and_replaces_no_file_unasked(trained, tmp_path):
    run("inspect", trained.root, "test-red-stool", tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as arrays:
        assert arrays["words"].tolist() == ["a", "red", "stool"]
    for command in (("inspect", "test-red-stool"), ("turntable", "test-red-stool"), ("eval", "--per-query")):
        with pytest.raises(InputError, match="--overwrite"):
            run(command[0], trained.root, command[1], tmp_path / "out.npz")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("train", "--set", "steps"), "NAME=VALUE"),
        (("train", "--set", "steps=many"), "steps"),
        (("train", "--set", "model.slot=4"), "model.slot"),
        (("train", "--recipe", "best"), "label-free"),
        (("search", "--like", "nobody"), "no item 'nobody'"),
        (("eval", "--run", "7"), "no run '7'"),
    ],
)
def test_a_mistake_is_named(trained, arguments, cause):
    with pytest.raises((InputError, ModelError), match=cause):
        run(arguments[0], trained.root, *arguments[1:])
