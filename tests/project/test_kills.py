"""A process is killed without warning; whatever it had acknowledged must be there."""

import subprocess
import sys
import time

import numpy as np

from partlens.project import Project
from support.store import fill, partition

EDITOR = """
import itertools, sys
from partlens.project import Project

project = Project(sys.argv[1], "victim")
item = project.item("a")
for number in itertools.count(int(item.note or 0) + 1):
    with project.edit(str(number)) as edit:
        edit.label_points(item, [number % 12, number * 5 % 12], ("chair/arm", "chair/leg")[number % 2])
        edit.set_note(item, str(number))
    print(number, flush=True)
"""
CREATOR = """
import os, signal, sys
from partlens.project import Project

os.fsync = lambda file: os.kill(os.getpid(), signal.SIGTERM)
Project.create(sys.argv[1])
"""


def test_no_acknowledged_edit_is_lost_and_none_is_half_done(project):
    fill(project)
    for delay in (0, 0.003, 0.011, 0.03):
        with subprocess.Popen([sys.executable, "-c", EDITOR, project.root], stdout=subprocess.PIPE) as editor:
            first = editor.stdout.readline()
            time.sleep(delay)
            editor.kill()
            acknowledged = int([first, *editor.stdout][-1])
        with Project(project.root) as reopened:
            item = reopened.item("a")
            number = int(item.note)
            assert number in (acknowledged, acknowledged + 1)
            assert len(reopened.history.entries()) == number
            parts = reopened.point_parts(item, reopened.parts())
            assert np.all(parts[[number % 12, number * 5 % 12]] == (3, 2)[number % 2])
            assert partition(reopened, "a")
            assert reopened.database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_killed_creation_can_be_repeated(tmp_path):
    assert subprocess.run([sys.executable, "-c", CREATOR, tmp_path], check=False).returncode != 0
    assert any(tmp_path.iterdir())
    assert not Project.exists(tmp_path)
    with Project.create(tmp_path) as project:
        assert len(fill(project)) == 2
