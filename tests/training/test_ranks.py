import json
import subprocess
import sys

import torch
from safetensors.torch import load_file

from partlens.project.runs import active_run, list_runs
from support.learning import TINY

ONE_STEP = """
import sys
import numpy as np, torch
from safetensors.torch import save_file
import partlens.models.device
partlens.models.device.has_bfloat16 = lambda device: False  # so that rounding hides nothing
from partlens.progress import silent
from partlens.project import Project
from partlens.search.scored_parts import parts_told_apart
from partlens.training import ranks
from partlens.training.shape_recipe import ShapeRecipe
from partlens.training.shape_task import ShapeTask

def one_step(out):
    project = Project(sys.argv[1])
    task = ShapeTask(project, ShapeRecipe.model_validate_json(sys.argv[2]), parts_told_apart(project), silent)
    losses = task.losses(np.random.default_rng(0), step=1000)
    sum(losses.values()).backward()
    ranks.average_gradients(task.model)
    gradients = {name: each.grad for name, each in task.model.named_parameters() if each.grad is not None}
    save_file(gradients | {f"loss/{name}": each.detach() for name, each in losses.items()}, f"{sys.argv[3]}/{out}")

one_step(f"alone-{__import__('os').environ['RANK']}")
with ranks.joined():
    one_step(f"rank-{ranks.own()}")
"""


def torchrun(*arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    done = subprocess.run([*launcher, "--nproc-per-node=2", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_two_ranks_get_the_loss_and_gradients_of_one_process(trained, tmp_path):
    recipe = TINY.changed({"shapes": 7, "clutter": 0.5, "model.dropout": 0, "model.prior_dropout": 0})
    (tmp_path / "step.py").write_text(ONE_STEP)
    torchrun(tmp_path / "step.py", trained.root, recipe.model_dump_json(), tmp_path)
    alone = load_file(tmp_path / "alone-0")
    assert {name[5:] for name in alone if name.startswith("loss/")} == set(recipe.active_losses)
    for rank in range(2):
        torch.testing.assert_close(load_file(tmp_path / f"rank-{rank}"), alone, rtol=2e-3, atol=2e-4)


def test_the_train_command_under_torchrun_makes_one_run(trained):
    command = ["-c", "from partlens.cli.main import main; main()", "train", trained.root, "--json"]
    output = torchrun(
        "--no-python", sys.executable, *command, "--set=steps=4", "--set=validations=2", "--set=points=32"
    )
    assert json.loads(output)["name"] == active_run(trained).name == "002"
    assert len(list_runs(trained)) == 2
