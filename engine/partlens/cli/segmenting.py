"""The command that finds a landmark project's concepts on its points."""

from typing import Annotated

import typer

from partlens.cli.common import JsonOption, ProjectArgument, note, opened_as, progress_bars, report
from partlens.errors import InputError

app = typer.Typer()


@app.command()
def segment(
    project: ProjectArgument,
    concepts: Annotated[str, typer.Option(metavar="NAME,...", help="Add these concepts first.")] = "",
    phi: Annotated[float, typer.Option(min=0, max=1, help="The confidence that a point's concept must exceed.")] = 0.5,
    as_json: JsonOption = False,
) -> None:
    """Find the concepts on every reconstruction: with the active run, or else with CLIP from their names alone."""
    import numpy as np

    from partlens.exchange.options import part_names
    from partlens.landmarks.concepts import add_concepts, concepts_in
    from partlens.landmarks.reconstruction import reconstructions_in
    from partlens.landmarks.sources import source_of

    with opened_as("landmarks", project) as opened, progress_bars() as progress:
        if not (listed := reconstructions_in(opened)):
            raise InputError("The project has no reconstruction. 'partlens export --format masks' segments its photos.")
        if concepts:
            add_concepts(opened, part_names(concepts))
        if not (names := {concept.id: concept.name for concept in concepts_in(opened)}):
            raise InputError("There are no concepts yet. Name some, as in --concepts portal,window,facade.")
        from partlens.landmarks.lifting import lift_points

        source, records, lines = source_of(opened), [], []
        for item, landmark in listed:
            found = lift_points(opened, item, progress, source)
            none, *sizes = np.bincount(found.at(phi) + 1, minlength=len(found.concepts) + 1).tolist()
            counts = {names[concept]: size for concept, size in zip(found.concepts, sizes, strict=True)}
            records.append(
                {"item": item.name, "landmark": landmark, "source": found.source, "points": item.points}
                | {"concepts": counts, "unlabelled": none, "painted": int(found.painted.sum())}
            )
            shares = [f"{name} {size / item.points:.0%}" for name, size in [*counts.items(), ("none", none)] if size]
            lines.append(f"{item.name}, from {found.source}: {', '.join(shares)}")
            if not found.confidence.any():
                note(f"{item.name} has no photo to find concepts in. Import it again with its photos' files.")
    if unlearned := ", ".join(names[concept] for concept in source.unlearned):
        note(f"Train again to find these concepts, which {source.title} has not learned: {unlearned}.")
    report(as_json, records, "\n".join(lines))
