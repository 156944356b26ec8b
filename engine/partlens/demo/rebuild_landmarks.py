"""Retrains the landmark demo's head into the resources: `python -m partlens.demo.rebuild_landmarks FOLDER`.

FOLDER is a scratch project. Its cathedrals are not the demo's, so all of those are unseen.
"""

import sys
from pathlib import Path

from partlens.demo.cathedrals import NOUNS, add_cathedrals
from partlens.demo.create import SHIPPED_LANDMARK_RUN
from partlens.demo.rebuild import print_validation, ship
from partlens.landmarks.mining import mine
from partlens.landmarks.training import train
from partlens.progress import Progress
from partlens.project import Project
from partlens.training.recipes import load_recipe


def rebuild(scratch: Path, progress: Progress) -> None:
    with Project(scratch) if Project.exists(scratch) else Project.create(scratch) as project:
        add_cathedrals(project, 8, seed=1, progress=progress)
        mine(project, progress, NOUNS)
        run = train(project, load_recipe("concepts", kind="landmarks"), progress=progress)
        run.notes = ["Trained on other generated cathedrals than the demo's."]
        ship(project, run, SHIPPED_LANDMARK_RUN)


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]), print_validation)
