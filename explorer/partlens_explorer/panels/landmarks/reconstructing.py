"""Building a landmark's reconstruction from its photos."""

from partlens.project import Project
from partlens.worker.site_requests import Reconstruct
from partlens_explorer.actions import Action
from partlens_explorer.panels.dialogs import Dialog
from partlens_explorer.panels.shell import Shell
from partlens_explorer.panels.widgets import choices, count, form, label

_ABOUT = (
    "COLMAP matches the landmark's photos and builds its points and cameras, which takes minutes. "
    "You can keep working. Reconstructions that it has already stay as they are."
)


def _buildable(project: Project) -> dict[str, str]:
    """The landmarks that have photos' files, by their titles. Those without a reconstruction come first."""
    query = """SELECT landmark, count(*), landmark IN (
                   SELECT landmark FROM reconstructions JOIN items ON id = item WHERE NOT removed) AS built
               FROM photos JOIN items ON id = item WHERE length AND NOT removed
               GROUP BY landmark ORDER BY built, landmark"""
    return {
        f"{landmark}  ·  {count(photos, 'photo')}{', has 3D' * built}": landmark
        for landmark, photos, built in project.database.execute(query)
    }


def reconstruct_action(shell: Shell) -> Action:
    def start(landmark: str) -> None:
        request = Reconstruct(shell.project.root, landmark)
        shell.jobs.start(request, f"Reconstructing {landmark}", shell.notices.tell)

    def offer() -> None:
        if not (landmarks := _buildable(shell.project)):
            shell.notices.warn("Reconstructing needs the photos' files, and this project has none. Import them first.")
            return
        dialog, landmark = Dialog(shell, "Reconstruct", "Reconstruct"), choices("Landmark", landmarks)
        dialog.fill(label(_ABOUT, "muted", wrap=True), form({"Landmark": landmark}), width=480)
        dialog.accepted.connect(lambda: start(landmark.currentData()))
        dialog.open()

    return Action(
        "reconstruct",
        "Reconstruct…",
        "File/exchange",
        "Ctrl+B",
        "Build a landmark's 3D points and cameras from its photos",
        offer,
        "cube-scan",
        lambda: not shell.jobs.busy_with(Reconstruct),
    )
