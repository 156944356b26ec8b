import json

import numpy as np
import pytest
from typer.testing import CliRunner

from partlens.cli.main import app
from partlens.errors import InputError
from partlens.photos import doubts
from partlens.photos.embedding import embedder_for
from partlens.photos.evaluation import evaluate
from partlens.photos.importing import import_photos
from partlens.photos.inspection import locate_words, mask_pair
from partlens.photos.review import Fits, rank_captions
from partlens.photos.searcher import PhotoSearcher
from partlens.project.photos import NewPhoto, add_photos, photo_bytes, photos_in
from partlens.search.results import Likeness, Query
from support.photo_sets import drawing, save_photo


def names(results):
    return [hit.item for hit in results.hits]


def test_zero_shot_search_by_text_photo_and_picture(album, tmp_path):
    searcher = PhotoSearcher(album)
    results = searcher.search("a blue triangle", 2)
    assert set(names(results)) == {"blue-triangle-0", "blue-triangle-1"}
    assert results.run is None and "zero-shot" in results.notes[0]
    assert names(searcher.search(Query(like=(Likeness("red-circle-0"),)), 1)) == ["red-circle-1"]
    [hit] = searcher.search(Query(image=tmp_path.parent / album.item("green-square-1").source), 1).hits
    assert (hit.item, hit.score) == ("green-square-1", pytest.approx(1, abs=0.005))
    assert "blue" in searcher.captions_for(album.item("blue-circle-0"), 1)[0].text
    (tmp_path / "bad.png").write_text("no")
    for query in (Query(" "), Query(image=tmp_path / "bad.png"), Query(like=(Likeness("red-circle-0", "leg"),))):
        with pytest.raises(InputError):
            searcher.search(query)


def test_the_index_follows_imports_and_removals_and_skips_missing_photos(album, tmp_path):
    searcher = PhotoSearcher(album)
    searcher.prepare()
    import_photos(album, [save_photo(tmp_path / "new.png", "black", "circle")])
    add_photos(album, [NewPhoto("missing")])
    found = names(searcher.search("a black circle", 100))
    assert found[0] == "new" and len(found) == 37
    with album.edit("Remove") as edit:
        edit.set_removed(album.item("new"), True)
    assert "new" not in names(searcher.search("a black circle", 100))


def test_tall_photos_get_the_frame_for_people(project, tmp_path):
    searcher = PhotoSearcher(project, "captions")
    assert searcher.search("anything").hits == []
    import_photos(project, [save_photo(tmp_path / "tall.png", size=(100, 260))])
    assert names(searcher.search("a red circle")) == ["tall"]
    assert searcher.embedder.stems.pixels(project.items()).shape == (1, 384, 128, 3)


def test_queries_and_cached_captions_agree(album):
    embedder, texts = embedder_for(album, None), ["a much longer text about a red circle on a grey ground", "a dog"]
    alone = np.vstack([embedder.queries([text]) for text in texts])
    assert (embedder.texts(texts) * alone).sum(axis=1) == pytest.approx(1, abs=0.002)


def test_a_cpu_without_bfloat16_gives_the_same_vectors(album, monkeypatch):
    embedder, photo = embedder_for(album, None), photos_in(album)[0]
    [usual] = embedder.photos([photo])
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)
    monkeypatch.setattr("partlens.models.clip._loaded", {})
    assert embedder.picture(photo_bytes(album, photo)) @ usual == pytest.approx(1, abs=0.002)


def test_each_word_lights_up_its_own_corner(project, tmp_path):
    image = drawing("red", "circle", size=(224, 224), box=(10, 10, 90, 90))
    image.paste(drawing("blue", "square", size=(100, 100), box=(10, 10, 90, 90)), (124, 124))
    image.save(tmp_path / "two.png")
    import_photos(project, [tmp_path / "two.png"])
    found = locate_words(embedder_for(project, None), project.item("two"), "Red, blue")
    assert found.words == ["red", ",", "blue"] and found.maps.shape == (3, 14, 14)
    red, _, blue = found.maps
    assert red[:6, :6].mean() > 2 * red[8:, 8:].mean() and blue[8:, 8:].mean() > 2 * blue[:6, :6].mean()


def test_a_masked_pair_needs_no_model_but_its_errors_do(album):
    pair = mask_pair(embedder_for(album, None), album.item("red-circle-0"), "a big red circle")
    assert sum(pair.masked_words) == 1 and 0.15 < (pair.picture != pair.masked_picture).any(axis=2).mean() < 0.31
    assert pair.text is pair.image is None and "no text or image predictor" in pair.notes[0]


def test_eval_counts_every_photo_of_an_identity_as_a_hit(album, tmp_path):
    scores = evaluate(album, "test", per_query=tmp_path / "ranks.csv")
    searcher, test = PhotoSearcher(album), {item.name for item in album.items("test")}
    penalties = []
    for item in album.items("test"):
        for caption in album.captions(item):
            ranking = [name[:-2] for name in names(searcher.search(caption.text, 36)) if name in test]
            penalties.append(2 / (len(ranking) - ranking[::-1].index(item.name[:-2])))
    assert (scores["items"], scores["queries"]) == (8, 16)
    assert scores["minp"] == pytest.approx(100 * np.mean(penalties), abs=3)  # queries are not rounded to bfloat16
    assert len((tmp_path / "ranks.csv").read_text().splitlines()) == 17


def swap(project, *items):
    first, second = (project.captions(project.item(name))[0] for name in items)
    with project.edit("Swap") as edit:
        edit.change_caption(first, second.text)
        edit.change_caption(second, first.text)


def test_review_finds_swapped_captions_and_says_where_they_belong(album):
    assert rank_captions(album) == []
    swap(album, "red-circle-0", "blue-square-0")
    found = {album.item(each.caption.item).name: each for each in rank_captions(album, count=2)}
    assert set(found) == {"red-circle-0", "blue-square-0"}
    doubt = found["red-circle-0"]
    assert album.item(doubt.better_photo).name.startswith("blue-square")
    assert doubt.better_caption.text == "a red circle"


@pytest.mark.parametrize(
    ("decide", "texts"),
    [
        (doubts.keep, ["a blue square"]),
        (doubts.skip, ["a blue square"]),
        (doubts.delete, []),
        (lambda edit, doubt: doubts.rewrite(edit, doubt, " a blue  square! "), ["a blue square!"]),
    ],
)
def test_a_decision_lasts_until_it_is_undone(album, decide, texts):
    swap(album, "red-circle-0", "blue-square-0")
    item = album.item("red-circle-0")
    [doubt] = [each for each in rank_captions(album, count=2) if each.caption.item == item.id]
    with album.edit("Decide") as edit:
        decide(edit, doubt)
    assert [caption.text for caption in album.captions(item)][:-1] == texts
    assert doubts.still_open(album, [doubt]) == []
    assert doubt.caption[:2] not in [each.caption[:2] for each in rank_captions(album, count=100)]
    album.history.undo()
    assert doubts.still_open(album, [doubt]) == [doubt]


def test_moving_a_caption_gives_it_to_the_other_photo(album):
    swap(album, "red-circle-0", "blue-square-0")
    for doubt in rank_captions(album, count=2):
        with album.edit("Move") as edit:
            doubts.move(edit, doubt, album.item("blue-square-0" if "blue" in doubt.caption.text else "red-circle-0"))
    assert album.captions(album.item("red-circle-0"))[-1].text == "a red circle" and len(album.captions()) == 72


def test_captions_that_are_all_shifted_by_a_row_are_nearly_all_doubted():
    random = np.random.default_rng(0)
    photos, rows = random.normal(size=(60, 64)), np.arange(120) % 60
    texts = photos[rows] + random.normal(size=(120, 64))
    right, shifted = (Fits(texts, photos, own, np.arange(60), np.zeros(60, bool)) for own in (rows, np.roll(rows, 1)))
    assert not (right.odds > 0).any() and (shifted.odds > 0).mean() > 0.9


def test_fits_from_moments_are_those_from_scoring_every_pair():
    random = np.random.default_rng(0)
    photos, owners = random.normal(size=(40, 16)), np.arange(80) % 40
    fits = Fits(photos[owners] + random.normal(size=(80, 16)), photos, owners, np.arange(40), np.zeros(40, bool))
    every = fits.texts @ fits.photos.T
    assert fits.to_photo == pytest.approx(every[np.arange(80), owners] / np.sqrt((every**2).mean(axis=1)))


def test_the_commands_give_the_promised_keys(album, tmp_path):
    def run(command, *arguments):
        result = CliRunner().invoke(app, [command, str(album.root), *arguments], catch_exceptions=False)
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    swap(album, "red-circle-0", "blue-square-0")
    assert {"rank1", "rank5", "rank10", "map", "minp"} <= set(run("eval", "--json")) and "mINP" in run("eval")
    assert run("search", "a blue triangle", "-k", "1", "--json")[0]["item"].startswith("blue-triangle")
    assert {each["given"] for each in run("review", "--top", "2", "--json")} == {"a red circle", "a blue square"}
    assert run("info", "--json")["kind"] == "photos"
    words = run("inspect-photo", "green-circle-0", str(tmp_path / "out.npz"), "--json")["words"]
    with np.load(tmp_path / "out.npz") as saved:
        assert saved["words"].tolist() == words == ["a", "green", "circle"] and len(saved["word_maps"]) == 3
