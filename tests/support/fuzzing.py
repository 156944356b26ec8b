"""Damages one file of a small data set at a time, and imports it under caps on memory and time.

Whatever the damage, the result has to be a report or a `PartlensError`, and the project has to be whole.
"""

import gzip
import json
import os
import random
import re
import resource
import shutil
import signal
import traceback
import warnings
from contextlib import suppress
from pathlib import Path

from partlens.errors import PartlensError
from partlens.exchange.exporting import export
from partlens.exchange.labels import confirm_labels
from partlens.exchange.options import ImportOptions
from partlens.exchange.splits import set_splits
from partlens.exchange.team_export import export_edits
from partlens.exchange.team_merge import merge_edits
from partlens.kinds import kind_of
from partlens.progress import silent
from partlens.project import Project
from partlens.project.taxonomy import BUILT_IN, read_taxonomy
from partlens.upkeep.check import check_project
from support.data_sets import WRITERS
from support.files import write
from support.forking import FORKS
from support.store import ARM, fill, label, label_points, without_syncing

MORE_MEMORY, CPU_SECONDS = 1 << 30, 10
_NUMBERS = "0 -1 1e308 -1e39 1e-320 nan inf 255 65536 199999999 2147483648 18446744073709551616 1.5".split()  # noqa: SIM905
_TEXTS = ('"', "\n", "\r", "\0", ",", ";", "../", "é", "[" * 3000, " " * 20_000, "9" * 5000, "\\", "#", ":")
_VALUES = (None, True, -1, 1e300, 2**70, "", "../x", "\ud800", "\0", [], [[]], [None], {}, {"a": {}})


def damaged(data, chance):
    start = chance.randrange(len(data) if chance.random() < 0.6 else min(len(data), 300))
    end = start + chance.choice((1, 2, 8, 50))
    way = chance.randrange(9)
    if way >= 6 and data[:1] in b"[{":
        with suppress(ValueError, RecursionError):
            return json.dumps(_with_odd_value(json.loads(data), chance)).encode()
    if way >= 6 and (numbers := list(re.finditer(rb"-?\d[\d.]*", data))):
        start, end = chance.choice(numbers[: chance.choice((8, None))]).span()
        return data[:start] + chance.choice(_NUMBERS).encode() + data[end:]
    word = chance.choice((b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\0\0\0\x08", b"\0\0\x80\x7f"))
    return (
        data[:start],
        data[:start] + data[end:],
        data[:end] + data[start:],
        data[:start] + chance.choice(_TEXTS).encode() + data[start:],
        data[:start] + word + data[start + 4 :],
        data[:start] + chance.randbytes(1) + data[start + 1 :],
    )[way % 6]


def _with_odd_value(value, chance):
    if isinstance(value, list | dict) and value and chance.random() < 0.85:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = _with_odd_value(value[key], chance)
        return value
    return chance.choice(_VALUES)


def linked(folder):
    with Project.create(folder.with_name("linked project")) as project:
        fill(project, "a")
        export(project, folder / "a.h5", "hdf5")


def typed(folder):
    """Files that are applied to a project, and not imported."""
    with Project.create(folder.with_name("edited project")) as project:
        fill(project)
        label(project, "a", 0, ARM)
        label_points(project, "b", [1, 5], ARM)
        with project.edit("More") as edit:
            edit.set_note(project.item("a"), "a note")
            edit.set_split(project.item("b"), "val")
        export_edits(project, folder / "a.edits")
    write(folder / "a.edits", gzip.decompress((folder / "a.edits").read_bytes()))
    write(folder / "labels.csv", "item,segment,part\na,0,leg\nb,3,arm\n")
    write(folder / "splits.csv", "item,split\na,train\nb,test\n")
    shutil.copy(BUILT_IN / "table.toml", folder)


def _apply(project, path):
    fill(project)
    if path.suffix == ".edits":
        return merge_edits(project, [write(path.parent.with_name(path.name), gzip.compress(path.read_bytes()))])
    if path.suffix == ".toml":
        return project.add_parts(read_taxonomy(path))
    return (confirm_labels if path.stem == "labels" else set_splits)(project, path)


SETS = {writer.__name__: (writer, kind) for writer, kind in (WRITERS | {linked: "shapes", typed: "shapes"}).items()}
_INDEPENDENT = ("ply", "meshes", "scans", "arrays")  # no file refers to another, so one is imported at a time


def _try(name, folder, path, empty):
    """Returns whether all went in, or raises."""
    root = shutil.copytree(empty, folder.with_name("project"))
    try:
        with without_syncing(Project(root)) as project:
            is_clean = False
            with suppress(PartlensError):
                if name == "typed":
                    _apply(project, path)
                    is_clean = True
                else:
                    sources, options = [path if name in _INDEPENDENT else folder], ImportOptions(mesh_points=50)
                    report = kind_of(project).import_sources(project, sources, options, silent)
                    # trimesh reserves what a GLB chunk claims without touching it, which only the cap notices.
                    assert "fit into this computer's memory" not in report.summary() or path.suffix == ".glb"
                    is_clean = report.imported and not report.refused
            assert not check_project(project, rebuild=False).problems
            return is_clean
    finally:
        shutil.rmtree(root)


def _work(pipe, name, scratch, seeds):
    warnings.simplefilter("ignore")
    os.fsync = lambda file: None  # no power is cut here
    (writer, kind), folder, empty = SETS[name], scratch / "Ulm", scratch / "empty"
    folder.mkdir(parents=True)
    writer(folder)
    Project.create(empty, kind).close()
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    for path in files if name in (*_INDEPENDENT, "typed") else files[:1]:
        assert _try(name, folder, path, empty), f"{path} should be read before it is damaged"
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (size + MORE_MEMORY,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for seed in seeds:
        chance = random.Random(f"{name}{seed}")
        path = chance.choice(files)
        data = whole = path.read_bytes()
        for _ in range(chance.choice((1, 1, 3))):
            data = data and damaged(data, chance)
        path.write_bytes(data)
        pipe.send((seed, path.name, None))
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)  # ends the process, even inside a library
        try:
            _try(name, folder, path, empty)
        except BaseException:
            pipe.send((seed, path.name, traceback.format_exc(-3)))
        path.write_bytes(whole)


def fuzz(name, scratch, seeds):
    """Yields each fault's seed, file name and traceback or signal."""
    seeds = list(seeds)
    while seeds:
        ours, theirs = FORKS.Pipe()
        process = FORKS.Process(target=_work, args=(theirs, name, scratch / f"{name}-{seeds[0]}", seeds))
        process.start()
        theirs.close()
        seed = None
        with suppress(EOFError):
            while True:
                seed, file, fault = ours.recv()
                if fault:
                    yield seed, file, fault
        process.join()
        assert seed is not None, f"The undamaged {name} could not be read."
        if process.exitcode:
            yield seed, file, signal.strsignal(-process.exitcode) if process.exitcode < 0 else "It exited."
        seeds = seeds[seeds.index(seed) + 1 :]
