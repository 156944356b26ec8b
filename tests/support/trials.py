"""Breaks off a job by a kill or by a full disk, and checks what it leaves. Linux only.

A victim does the job itself, as a command does, or edits while an engine does the job, as a window does.
"""

import os
import shutil
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from partlens.errors import PartlensError
from partlens.exchange import importing
from partlens.photos import storing
from partlens.progress import silent
from partlens.project import Project
from partlens.project.runs import active_run, list_runs
from partlens.search.results import Query
from partlens.training import loop
from partlens.traits import TRAITS
from partlens.upkeep.check import check_project
from partlens.worker.engine import Engine
from partlens.worker.handlers import handle
from partlens.worker.requests import Build, Export, Search, Train
from support.disks import fill_disk, make_read_only, mount_disk
from support.every_kind import contents, files_in, import_request, leftovers, make_collection, quick_recipe
from support.forking import FORKS, apart

_EDITS = 30
_DONE = -1  # a victim says this after the numbers of its edits
_PATIENCE = 60  # seconds, for a machine under load


def jobs_of(kind):
    return ["edit", "import", *["build"] * (kind == "shapes"), "train", *TRAITS[kind].formats]


class Trial:
    """One job on one kind of project, with the outcome and the length of an unbroken run to compare with."""

    def __init__(self, kind, job, source, template, folder):
        self.kind, self.job, self.source, self.template, self.folder = kind, job, source, template, folder
        self.root, self.out = folder / "project", folder / "exports" / "out"
        self.expected, self.seconds = None, 0

    def request(self):
        if self.job == "train":
            with Project(self.root) as project:
                is_stopped = not all(run.finished for run in list_runs(project))
            return Train(self.root, quick_recipe(self.kind), is_stopped)
        requests = {"import": import_request(self.root, self.source), "build": Build(self.root)}
        return requests.get(self.job) or Export(self.root, self.out, self.job, self.kind == "shapes", overwrite=True)

    def kill(self, share, as_window=False):
        """Kill it after this share of its time. Says whether it was still running, and raises if harm was done."""
        self._rehearse()
        _, acknowledged, was_running = self._run(share * self.seconds, as_window)
        apart(_examine, self, acknowledged)
        return was_running

    def starve(self, room):
        """Do it on a disk with only that many bytes free. Returns the error's message, and raises if harm was done."""
        self._rehearse()
        return apart(_starved, self, room)

    def set_up(self):
        if self.job == "import":
            Project.create(self.root, self.kind).close()
        else:
            shutil.copytree(self.template, self.root)

    def _rehearse(self):
        if self.expected is None:
            self.seconds = self._run(None, False)[0]
            self.expected = apart(_outcome, self)

    def _run(self, delay, as_window):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.set_up()
        ours, theirs = FORKS.Pipe()
        victim = FORKS.Process(target=_victim, args=(self, theirs, as_window))
        victim.start()
        theirs.close()
        said, start = [ours.recv()], time.monotonic()
        while delay is None and said[-1] != _DONE:
            said.append(ours.recv())
        victim.join(delay or 0)
        seconds = time.monotonic() - start
        victim.kill()
        victim.join()
        assert victim.exitcode in (0, -9)
        deadline = time.monotonic() + _PATIENCE
        while orphans := _processes_in(victim.pid):
            assert time.monotonic() < deadline, f"These processes stayed: {orphans}"
            time.sleep(0.02)
        with suppress(EOFError):
            while True:
                said.append(ours.recv())
        return seconds, max(said), said[-1] != _DONE


def trials(kind, scratch, warm=True):
    """If `warm`, the cache is filled first, so that the moments fall on the training and not on CLIP."""
    source, template = apart(make_collection, kind, scratch / kind)
    if warm:
        apart(_fill_cache, kind, template)
    return {job: Trial(kind, job, source, template, scratch / "trial") for job in jobs_of(kind)}


def _fill_cache(kind, root):
    copy = shutil.copytree(root, root.with_name("copy"))
    handle(Train(copy, quick_recipe(kind)), silent)
    shutil.copy(copy / "cache.sqlite", root)


def _processes_in(session):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, _, its_session, *_ = path.read_text().rpartition(")")[2].split()
            found += [path.parent.name] * (int(its_session) == session and state != "Z")
    return found


def _write_often():
    importing._BATCH_SHAPES = storing._BATCH_PHOTOS = storing._READ_AT_ONCE = 3
    loop._SAVE_EVERY = 2


def _victim(trial, pipe, as_window):
    os.setsid()
    _write_often()
    if trial.job == "edit":
        pipe.send(0)
        for number in range(1, _EDITS):
            pipe.send(_edit(trial.root, number, with_labels=True))
    elif as_window:
        engine = Engine()
        engine.submit(trial.request())
        messages = engine.poll(_PATIENCE)
        pipe.send(0)
        for number in count(1):
            assert not any(hasattr(message, "reason") for message in messages), messages
            if any(hasattr(message, "answer") for message in messages):
                break
            if trial.job == "train":  # any other job's outcome would change with the edits
                pipe.send(_edit(trial.root, number, with_labels=False))
            messages = engine.poll(0.05)
    else:
        pipe.send(0)
        handle(trial.request(), silent)
    pipe.send(_DONE)
    time.sleep(_PATIENCE)


def _starved(trial, room):
    mount_disk(trial.folder)
    trial.set_up()
    _write_often()
    ballast, acknowledged, message = fill_disk(trial.folder, room), 0, None
    try:
        if trial.job == "edit":
            for number in range(1, _EDITS):
                acknowledged = _edit(trial.root, number, with_labels=True)
        else:
            handle(trial.request(), silent)
    except PartlensError as error:
        message = str(error)
    assert not leftovers(trial.folder)
    ballast.unlink()
    _examine(trial, acknowledged)
    return message


def use_read_only(root, outside):
    """Returns how many hits and exported items a read-only project gives, and its problems."""
    make_read_only(root)
    hits = handle(Search(root, Query("a tall chair")), silent).hits
    exported = handle(Export(root, outside, "ply"), silent).items
    with Project(root) as project:
        with pytest.raises(PartlensError, match="read-only"), project.edit("A note") as edit:
            edit.set_note(project.items()[0], "lost")
        problems = check_project(project).problems
    with pytest.raises(PartlensError, match=r"out\.csv cannot be written: Read-only"):
        handle(Export(root, root / "out.csv", "segments"), silent)
    with pytest.raises(PartlensError, match="cannot be written: Read-only"):
        Project.create(root / "new" / "project")
    return len(hits), exported, problems


def _edit(root, number, with_labels):
    with Project(root, "victim") as project, project.edit(str(number)) as edit:
        item = project.items()[-1]
        edit.set_note(item, str(number))
        if with_labels:
            edit.add_caption(item, f"Caption {number}")
        if with_labels and item.points:
            edit.label_points(item, [number], project.parts(item.category)[number % 2].id)
    return number


def _outcome(trial):
    if trial.job == "train":
        with Project(trial.root) as project:
            (run,) = list_runs(project)
        return run.finished, run.best_step, run.validation
    return contents(trial.root), files_in(trial.out)


def _examine(trial, acknowledged):
    with Project(trial.root) as project:
        assert not leftovers(trial.root)
        assert not check_project(project, rebuild=False).problems
        assert not (run := active_run(project)) or run.finished
        is_trained = any(run.finished for run in list_runs(project))
        if project.items():
            _examine_edits(project, acknowledged, with_labels=trial.job == "edit")
    if trial.job != "edit":
        assert not trial.out.exists() or _outcome(trial) == trial.expected, "Half an export is to be seen."
        _write_often()
        if not is_trained:
            handle(trial.request(), silent)
        assert _outcome(trial) == trial.expected, "Doing the job again ends differently from an unbroken one."
    assert not leftovers(trial.folder)


def _examine_edits(project, acknowledged, with_labels):
    item = project.items()[-1]
    last = int(item.note or 0)
    assert last in (acknowledged, acknowledged + 1)
    assert sum(entry.author == "victim" for entry in project.history.entries()) == last
    if with_labels:
        assert sum(caption.text.startswith("Caption ") for caption in project.captions(item)) == last
    if with_labels and item.points:
        labels = project.point_parts(item, project.parts(item.category))
        assert labels[1 : last + 1].tolist() == [number % 2 for number in range(1, last + 1)]
