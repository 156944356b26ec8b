"""Imports damaged copies of a small data set in each format, and prints whatever crashes, hangs or fills the memory.

Usage: python tests/benchmarks/fuzz.py [CASES_FOR_EACH] [FIRST_SEED] [DATA_SET...]
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.fuzzing import SETS, fuzz


def main(cases="500", first="0", *names):
    faults = 0
    for name in names or SETS:
        with tempfile.TemporaryDirectory() as scratch:
            found = list(fuzz(name, Path(scratch), range(int(first), int(first) + int(cases))))
        print(f"{name}: {len(found)} faults in {cases} cases", flush=True)
        for seed, file, fault in {(file, fault[:200]): (seed, file, fault) for seed, file, fault in found}.values():
            print(f"--- seed {seed}, {file}: {fault[:1500]}", flush=True)
        faults += len(found)
    return min(faults, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
