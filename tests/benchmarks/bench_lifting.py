"""Peak memory of lifting 5,000 photos and 1 million points from an empty cache, and the time to read the result.

python tests/benchmarks/bench_lifting.py SCRATCH_FOLDER [--side 448] [--photos 5000] [--points 1000000]

The head is the demo's. A smaller --side shortens the backbone's work, which takes nearly all of the time.
"""

import argparse
import multiprocessing
import resource
import time
from pathlib import Path

from big_landmark import write_landmark

from partlens.exchange.options import ImportOptions
from partlens.landmarks.concepts import add_concepts
from partlens.landmarks.importing import import_landmarks
from partlens.landmarks.reconstruction import reconstructions_in
from partlens.landmarks.segmentation import cached_points
from partlens.landmarks.truth import MASK_CONCEPTS
from partlens.progress import silent
from partlens.project import Project, runs


def create(scratch, photos, points):
    write_landmark(scratch / "source", photos, points)
    with Project.create(scratch / "project", "landmarks") as project:
        import_landmarks(project, [scratch / "source"], ImportOptions(), silent)


def lift(scratch, side):
    from partlens.demo.create import SHIPPED_LANDMARK_RUN
    from partlens.landmarks.lifting import lift_points
    from partlens.models.concept_head import load_head, save_head

    stages = {}
    with Project(scratch / "project") as project:
        add_concepts(project, MASK_CONCEPTS)
        run, head = runs.read_run(SHIPPED_LANDMARK_RUN), load_head(SHIPPED_LANDMARK_RUN / runs.MODEL_FILE)
        head.settings.side = side
        save_head(runs.run_folder(project, run.name) / runs.MODEL_FILE, head)
        runs.save_run(project, run)
        runs.activate_run(project, run)
        ((item, _),) = reconstructions_in(project)
        lift_points(project, item, lambda update: stages.setdefault(update.stage, time.process_time()))
    ends = [*list(stages.values())[1:], time.process_time()]
    for (stage, start), end in zip(stages.items(), ends, strict=True):
        print(f"{stage}: {end - start:.1f} CPU s")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


def main(scratch, side, photos, points):
    for work, arguments in ((create, (scratch, photos, points)), (lift, (scratch, side))):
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
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--side", type=int, default=448)
    parser.add_argument("--photos", type=int, default=5000)
    parser.add_argument("--points", type=int, default=1_000_000)
    main(**vars(parser.parse_args()))
