"""The digit keys and suggestions."""

import json
from collections.abc import Callable, Sequence
from functools import partial

from partlens.project import Edit, Part, Segment
from partlens.worker.requests import MapParts
from partlens_explorer.actions.registry import Action
from partlens_explorer.state.document import Document
from partlens_explorer.state.item_edits import ShapeEdits
from partlens_explorer.state.jobs import Jobs
from partlens_explorer.state.scene import Scene

DIGITS = tuple("123456789")


def digit_actions(
    keys: Sequence[str], noun: str, tip: str, parts: Callable[[], list[Part]], pick: Callable[[Part], object]
) -> list[Action]:
    return [
        Action(
            f"part-{place + 1}",
            f"Label as {noun} {place + 1}",
            "Label/parts",
            key,
            tip,
            partial(lambda place: pick(parts()[place]), place),
            enabled=partial(lambda place: place < len(parts()), place),
        )
        for place, key in enumerate(keys)
    ]


def labelling_actions(document: Document, scene: Scene, pick: Callable[[Part | None], None]) -> list[Action]:
    def suggested() -> list[Segment]:
        segments = scene.shape.segments.values() if scene.shape else ()
        return [segment for segment in segments if segment.status == "suggested"]

    def confirm() -> None:
        item, chosen = scene.item, set(scene.selected_segments)
        segments = [segment for segment in suggested() if not chosen or segment.id in chosen]
        if item is None or not segments:
            document.notices.tell("Nothing in the selection is a suggestion. Press Esc, then Y, to confirm them all.")
            return

        def change(edit: Edit) -> None:
            for segment in segments:
                edit.label(item, [segment.id], segment.part)

        document.edit(f"Confirm {len(segments)} of the suggestions for {item.name}", change)

    return [
        Action(
            "next-segment",
            "Next segment",
            "Select/segments",
            "N",
            "Select the next segment",
            lambda: scene.step_segment(1),
            enabled=lambda: scene.shape,
        ),
        Action(
            "previous-segment",
            "Previous segment",
            "Select/segments",
            "Shift+N",
            "Select the previous segment",
            lambda: scene.step_segment(-1),
            enabled=lambda: scene.shape,
        ),
        *digit_actions(DIGITS, "part", "Give the selection this part", lambda: scene.parts, pick),
        Action(
            "no-part",
            "Label as no part",
            "Label/parts",
            "0",
            "Confirm that the selection belongs to no part",
            lambda: pick(None),
            enabled=lambda: scene.shape,
        ),
        Action(
            "confirm",
            "Confirm suggestions",
            "Label/suggestions",
            "Y",
            "Make labels of the selected suggestions, or of all in this item",
            confirm,
            "check-all",
            suggested,
        ),
    ]


def mapping_actions(document: Document, jobs: Jobs, edits: ShapeEdits) -> list[Action]:
    project = document.project

    def renew_suggestions(items: list[int]) -> None:
        """Suggestions made for a shape on its side, or for another category, would mislead."""
        query = """SELECT 1 FROM segments WHERE item IN (SELECT value FROM json_each(?))
                   AND (status IS NULL OR part IS NULL) LIMIT 1"""
        if project.database.execute(query, (json.dumps(items),)).fetchall():
            jobs.start(MapParts(project.root, tuple(items)), "Suggesting parts")

    edits.reshaped.connect(renew_suggestions)
    return [
        Action(
            "map",
            "Suggest parts",
            "Label/suggestions",
            "Ctrl+M",
            "Map every unlabelled segment to a part, learning from the labels so far",
            lambda: jobs.start(MapParts(project.root), "Suggesting parts", document.notices.tell),
            "auto-fix",
            lambda: not jobs.busy_with(MapParts),
        )
    ]
