"""Prints every speed figure beside its peer, in one run on a quiet machine.

    xvfb-run -a -s "-screen 0 1440x900x24" python tests/benchmarks/speed.py DATA CHAIRS TRAINED_CHAIRS [NAME...]

DATA has `landmarks/` and `photos/`, CHAIRS is the expanded PartNet box chairs, and TRAINED_CHAIRS a trained project of
them. Each benchmark has a process of its own, so that none inherits another's threads or warm caches.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def benchmarks(data, chairs, trained, scratch):
    """Each one's script and arguments."""
    sites = [data / "landmarks" / name for name in ("herz-jesu", "lund-door", "sacre-coeur")]
    return {
        "opening": ["bench_opening.py"],
        "import": ["bench_import.py", chairs],
        "views": ["bench_views.py", chairs],
        "big-clouds": ["bench_big_clouds.py"],
        "edits": ["bench_edits.py"],
        "training": ["bench_training.py", trained],
        "shape-search": ["bench_search.py", trained],
        "photo-index": ["bench_photo_speed.py", "index", data / "photos" / "flickr", scratch / "photos"],
        "photo-search": ["bench_photo_speed.py", "query", scratch / "photos", trained],  # after photo-index
        "colmap": ["bench_landmark_import.py", "--peer", *sites],
        "coherence": ["bench_concepts.py", "large"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "chairs", "trained"):
        parser.add_argument(name, type=Path)
    parser.add_argument("names", nargs="*", help="only these benchmarks")
    options, failed = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        every = benchmarks(options.data, options.chairs, options.trained, Path(scratch))
        if unknown := set(options.names) - set(every):
            parser.error(f"there is no '{unknown.pop()}'. Choose from: {', '.join(every)}")
        for name in options.names or every:
            script, *arguments = every[name]
            print(f"\n{name} ({script})", flush=True)
            start = time.perf_counter()
            if subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments]).returncode:
                failed.append(name)
            print(f"[{time.perf_counter() - start:.0f} s]", flush=True)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
