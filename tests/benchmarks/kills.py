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
from support.trials import trials


def main(kills="200", seed="0", *kinds):
    chance, done, faults = random.Random(int(seed)), Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        every = [each for kind in kinds or TRAITS for each in trials(kind, Path(scratch)).values()]
        for number, trial in enumerate(cycle(every)):
            as_window = trial.job != "edit" and number // len(every) % 6 == 1
            try:
                share = chance.random()
                while not trial.kill(share, as_window):  # it was quicker this time, and had finished
                    share *= chance.uniform(0.5, 1)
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
