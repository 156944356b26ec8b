"""Kills editing, import, build, export and training at random moments, in each kind of project.

Usage: python tests/benchmarks/kills.py [KILLS] [SEED] [KIND...]
"""

import random
import sys
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

from partlens.traits import TRAITS

sys.path.insert(0, str(Path(__file__).parents[1]))


def main(kills="200", seed="0", *kinds):
    from support.trials import trials  # not at the top, which each engine runs again

    chance, done, faults = random.Random(int(seed)), Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        every = [each for kind in kinds or TRAITS for each in trials(kind, Path(scratch)).values()]
        for number, trial in enumerate(cycle(every)):
            as_window = trial.job in ("import", "build", "train", "hdf5") and number // len(every) % 8 == 1
            try:
                share = chance.random()
                if not any(trial.kill(share / sooner, as_window) for sooner in (1, 2, 4)):
                    continue  # it was quicker than before, and had finished
            except AssertionError as error:
                print(f"{trial.kind}, {trial.job}, at {share:.2f} of its time: {str(error)[-900:]}", flush=True)
                faults += 1
            done[trial.kind, trial.job, as_window] += 1
            if done.total() == int(kills):
                break
    for kind, job in dict.fromkeys(key[:2] for key in done):
        print(f"{kind:<10}{job:<13}{done[kind, job, False]:4} in a command{done[kind, job, True]:4} in a window")
    print(f"{done.total()} kills of a running job, {faults} faults")
    return min(faults, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
