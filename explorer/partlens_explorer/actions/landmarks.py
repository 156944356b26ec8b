"""Looking at a landmark, and labelling its points and photos."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from partlens.project import Part
from partlens_explorer.actions.labelling import DIGITS, digit_actions
from partlens_explorer.actions.registry import Action
from partlens_explorer.actions.selecting import arrangement_actions, tool_actions
from partlens_explorer.state.landmark_colours import Look
from partlens_explorer.state.landmark_tour import Tour
from partlens_explorer.state.photo import OpenPhoto
from partlens_explorer.state.scene import Scene

CONCEPT_KEYS = (*DIGITS, *(f"Shift+{digit}" for digit in DIGITS))
_PHI_STEP = 0.05
_LOOKS = {
    Look.PHOTO: "Show the colours that the photos gave the points",
    Look.CONCEPT: "Colour by concept; what is not painted is paler",
    Look.CONFIDENCE: "Colour by how sure the model is",
    Look.TRACK: "Colour by how many photos see each point",
}
_ONLY_FOR_SHAPES = ("tool-smart", "whole-part", "mirror-twin", "explode")
_TIPS = {"tool-click": "Click a point for its photos, or a camera to look through it"}


def concept_actions(tour: Tour, pick: Callable[[Part | None], None]) -> list[Action]:
    return [
        *digit_actions(CONCEPT_KEYS, "concept", "Paint the selection, or else label the photo", tour.concepts, pick),
        Action(
            "no-part",
            "Label as no concept",
            "Label/parts",
            "0",
            "Confirm that the selection, or else the photo, shows none of the concepts",
            lambda: pick(None),
            enabled=tour.concepts,
        ),
        Action(
            "take-back",
            "Take the label back",
            "Label/parts",
            "U",
            "Erase the selection's paint, or else let the photo's words decide again",
            tour.labelling.take_back,
            "eraser",
            lambda: tour.labelling.can_take_back,
        ),
        Action(
            "segment",
            "Segment",
            "Label/parts",
            "G",
            "Find the concepts in what is shown, with the trained model or else with CLIP",
            tour.segment,
            "auto-fix",
            lambda: tour.segmenting.can_start,
        ),
    ]


def selection_actions(tour: Tour, scene: Scene) -> list[Action]:
    records = (*tool_actions(scene, tour.selecting), *arrangement_actions(scene, tour.arrangement, lambda: None))
    return [replace(each, tip=_TIPS.get(each.id, each.tip)) for each in records if each.id not in _ONLY_FOR_SHAPES]


def site_actions(tour: Tour, photo: OpenPhoto) -> list[Action]:
    site = tour.site
    return [
        Action(
            "look-through",
            "Look through the camera",
            "View/picture",
            "T",
            "Show the open photo, whose camera is marked",
            site.look_through,
            "camera-outline",
            lambda: not site.through and photo.item,
        ),
        Action(
            "back-to-3d",
            "Back to 3D",
            "View/picture",
            "T",
            "Leave the photo for the reconstruction. Esc does too",
            site.leave_photo,
            "arrow-left",
            lambda: site.through and site.reconstructions,
        ),
        Action(
            "show-place",
            "Show its place in 3D",
            "View/picture",
            "W",
            "Turn the 3D view to the points that the open photo sees",
            site.show_place,
            "map-marker-outline",
            lambda: site.photo_has_place,
        ),
        Action(
            "unseen",
            "Unseen landmark",
            "Item/stand",
            "Shift+U",
            "An unseen landmark is only scored: its labels and paint teach nothing. Switch between seen and unseen",
            site.toggle_unseen,
            "school-outline",
            lambda: site.landmark is not None,
            lambda: site.landmark in site.unseen,
        ),
        Action(
            "remove-reconstruction",
            "Remove the reconstruction",
            "Item/stand",
            "Ctrl+Shift+Del",
            "Leave out these points and their paint. Its photos stay, and Undo brings it back",
            site.remove,
            enabled=lambda: site.chosen and not site.through,
        ),
        *(
            Action(
                f"{way}-reconstruction",
                f"{way.capitalize()} reconstruction",
                "View/picture",
                keys,
                f"Open the {way} reconstruction, of this landmark or another",
                partial(site.step, step),
                enabled=lambda: len(site.reconstructions) > 1,
            )
            for way, keys, step in (("next", "N", 1), ("previous", "Shift+N", -1))
        ),
    ]


def look_actions(tour: Tour) -> list[Action]:
    looks, order = tour.looks, list(Look)
    return [
        *(
            Action(
                f"colour-{look.name.lower()}",
                f"Colour by {look.value.lower()}",
                "View/colours",
                f"Alt+{number}",
                tip,
                partial(looks.choose, look),
                checked=partial(lambda look: looks.look is look, look),
            )
            for number, (look, tip) in enumerate(_LOOKS.items(), 1)
        ),
        Action(
            "next-colours",
            "Next colouring",
            "View/colours",
            "C",
            "Go through the colourings",
            lambda: looks.choose(order[(order.index(looks.look) + 1) % len(order)]),
        ),
        *(
            Action(
                f"phi-{verb.lower()}",
                f"{verb} φ",
                "View/colours",
                keys,
                f"Ask for {how} confidence before a concept is shown",
                partial(lambda step: looks.set_phi(looks.phi + step), step),
                enabled=lambda: looks.has_confidence,
            )
            for verb, keys, how, step in (("Lower", ",", "less", -_PHI_STEP), ("Raise", ".", "more", _PHI_STEP))
        ),
    ]
