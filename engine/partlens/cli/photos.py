"""Commands for projects of photos alone."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from partlens.cli.common import (
    JsonOption,
    OverwriteOption,
    ProjectArgument,
    RunOption,
    note,
    opened_as,
    progress_bars,
    refuse_to_replace,
    report,
)
from partlens.errors import InputError

app = typer.Typer()


@app.command("inspect-photo")
def inspect_photo(
    project: ProjectArgument,
    item: Annotated[str, typer.Argument(metavar="ITEM", help="The photo's name.", show_default=False)],
    out: Annotated[Path, typer.Argument(metavar="OUT.npz", show_default=False)],
    text: Annotated[str | None, typer.Option(help="Instead of the photo's first caption.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the masks.")] = 0,
    run: RunOption = None,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Save where each word looks in a photo, and a masked pair with each predictor's error."""
    from partlens.photos.readings import save_readings
    from partlens.project.runs import chosen_run

    refuse_to_replace(out, overwrite)
    with opened_as("photos", project) as opened, progress_bars() as progress:
        photo = opened.item(item)
        if not (text := text or next((caption.text for caption in opened.captions(photo)), "")):
            raise InputError(f"'{item}' has no caption. Give a text with --text.")
        from partlens.photos.embedding import embedder_for
        from partlens.photos.inspection import locate_words, mask_pair

        embedder = embedder_for(opened, chosen_run(opened, run))
        embedder.load(progress)
        maps, pair = locate_words(embedder, photo, text), mask_pair(embedder, photo, text, seed)
    save_readings(out, maps, pair)
    for each in pair.notes:
        note(each)
    errors = {name: asdict(each) | {"each": each.each.tolist()} for name, each in pair.errors.items()}
    lines = [f"{name} error {each.predicted:.3f}, unaided {each.unaided:.3f}" for name, each in pair.errors.items()]
    report(as_json, {"score": maps.score, "words": maps.words, **errors}, "\n".join([*lines, f"Saved {out}."]))
