"""Peak memory of lifting 5,000 photos and 1 million points from an empty cache, and the time to read the result.

python tests/benchmarks/bench_lifting.py TRAINED_PROJECT SCRATCH_FOLDER [--photos 5000] [--points 1000000]
"""

import argparse
import multiprocessing
import resource
import time
from pathlib import Path

from big_landmark import write_landmark

from partlens.exchange.options import ImportOptions
from partlens.landmarks.importing import import_landmarks
from partlens.landmarks.reconstruction import reconstructions_in
from partlens.landmarks.segmentation import cached_points
from partlens.progress import silent
from partlens.project import Project


def create(scratch, photos, points):
    write_landmark(scratch / "source", photos, points)
    with Project.create(scratch / "project", "landmarks") as project:
        import_landmarks(project, [scratch / "source"], ImportOptions(), silent)


def lift(trained, scratch):
    from partlens.landmarks.training import apply_run

    stages = {}
    with Project(scratch / "project") as project, Project(trained) as source:
        apply_run(project, source, progress=lambda update: stages.setdefault(update.stage, time.process_time()))
    ends = [*list(stages.values())[1:], time.process_time()]
    for (stage, start), end in zip(stages.items(), ends, strict=True):
        print(f"{stage}: {end - start:.1f} CPU s")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


def main(trained, scratch, photos, points):
    for work, arguments in ((create, (scratch, photos, points)), (lift, (trained, scratch))):
        process = multiprocessing.get_context("spawn").Process(target=work, args=arguments)  # its peak is its own
        process.start()
        process.join()
    with Project(scratch / "project") as project:
        ((item, _),) = reconstructions_in(project)
        for attempt in ("first", "second"):
            start = time.process_time()
            found = cached_points(project, item)
            print(f"{attempt} read of {len(found.labels):,} points: {1000 * (time.process_time() - start):.0f} CPU ms")
    print(f"cache {(scratch / 'project' / 'cache.sqlite').stat().st_size / 2**30:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trained", type=Path, help="a project whose active run is applied")
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--photos", type=int, default=5000)
    parser.add_argument("--points", type=int, default=1_000_000)
    main(**vars(parser.parse_args()))
