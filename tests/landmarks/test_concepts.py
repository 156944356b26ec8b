import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from partlens.cli.main import app
from partlens.errors import InputError
from partlens.exchange.options import ImportOptions
from partlens.exchange.team_export import export_edits
from partlens.exchange.team_merge import merge_edits
from partlens.kinds import KINDS, kind_of
from partlens.landmarks import concepts, review
from partlens.landmarks.labelling import photo_labels
from partlens.landmarks.mining import mine
from partlens.landmarks.overlap import density, find_overlap
from partlens.landmarks.reconstruction import read_reconstruction
from partlens.progress import silent
from partlens.project import Project
from partlens.project.conflicts import open_conflicts
from partlens.project.copies import back_up, cut_batch, share_of
from partlens.project.photos import WHOLE, photo_bytes, photo_of, photos_in, set_identity
from partlens.project.settling import settle_conflict
from support.spots import add_church, add_spots

NOUNS = ["portal", "nave", "facade", "window", "chapel", "evening"]
KEPT = ["chapel", "facade", "nave", "portal", "window"]


@pytest.fixture
def site(tmp_path):
    with Project.create(tmp_path / "site", "landmarks", "tester") as project:
        yield project


@pytest.fixture
def church(site):
    add_church(site, "a")
    mine(site, nouns=NOUNS)
    return site


def kept(project):
    return sorted(each.name for each in concepts.concepts_in(project))


def label(project, name):
    return [each.removeprefix("landmark/") for each in photo_labels(project)[project.item(name).id].concepts]


def change(project, action, *arguments):
    with project.edit(action.__name__) as edit:
        action(edit, *arguments)


def test_the_taggers_find_things_and_no_names(site):
    for name, place in zip("abcde", ("Ulm", "Salisbury", "Reims", "Cologne", "Milan"), strict=True):
        add_church(site, name, place)
    add_spots(site, "f", [([0], "", "Fountains of Trier Cathedral")] * 4 + [([1], "", "Nave of Trier Cathedral")])
    found = {each.word: each for each in mine(site)}
    assert kept(site) == KEPT and set(found) == {*NOUNS, "fountain"}
    assert (found["nave"].landmarks, found["nave"].photos, found["nave"].coherence) == (6, 21, 1)
    assert found["evening"].coherence == 0 and "scattered" in found["evening"].reason
    assert "Too rare: 2" in found["fountain"].reason
    assert [concepts.side_of(each) for each in sorted(site.parts(), key=lambda part: part.name)] == [
        *(None, "exterior", "interior", "exterior", None)
    ]


def test_captions_stand_in_for_categories_and_no_3d_leaves_coherence_unknown(site):
    add_spots(site, "a", [([], text, None) for text in ("The tower", "A tower at noon", "Portal to the tower")])
    [tower] = mine(site, nouns=["tower"])
    assert (tower.kept, tower.photos, tower.coherence) == (True, 2, None)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=10)
@given(st.lists(st.sets(st.integers(0, 5), min_size=1, max_size=3), min_size=2, max_size=8))
def test_overlap_is_that_of_the_sets_of_points(tmp_path_factory, spots):
    with Project.create(tmp_path_factory.mktemp("site"), "landmarks") as project:
        ids = np.array([item.id for item in add_spots(project, "a", [(each, "", None) for each in spots])])
        overlap = find_overlap(project)
    expected = [[len(a & b) / len(a | b) * (i != j) for j, b in enumerate(spots)] for i, a in enumerate(spots)]
    assert np.allclose(overlap.ious[ids][:, ids].toarray(), expected)
    assert density(overlap, ids) == pytest.approx(np.mean([bool(a & b) for a, b in combinations(spots, 2)]))


def test_a_word_for_the_whole_landmark_is_no_concept(site):
    add_spots(site, "a", [([0], f"The {word} of the church", None) for word in ["portal", "tower", "nave"] * 3])
    mine(site, nouns=["portal", "tower", "nave", "church"])
    assert kept(site) == ["nave", "portal", "tower"]


def test_the_command_adds_synonyms_to_the_old_names(church):
    arguments = ["--rename", "nave=aisle", "--merge", "window=portal", "--synonyms", "aisle=Schiff", "--json"]
    result = CliRunner().invoke(app, ["concepts", str(church.root), *arguments])
    rows = {row["concept"]: row for row in json.loads(result.stdout)}
    assert (rows["aisle"]["synonyms"], rows["window"]["kept"]) == (["nave", "schiff"], False)
    assert (label(church, "a4"), label(church, "a12")) == (["nave"], ["portal"])


def test_a_caption_table_brings_its_splits(church, tmp_path):
    (table := tmp_path / "captions.csv").write_text("item,caption,split\na0,A door,Test\na1,A gate,\n")
    kind_of(church).import_sources(church, [], ImportOptions(captions=[table]), silent)
    assert [church.item(name).split for name in ("a0", "a1")] == ["test", None]


def test_corrections_outlast_mining_and_can_be_undone(church):
    before = concepts.concept_rows(church)
    change(church, concepts.drop, "nave")
    change(church, concepts.keep, "evening")
    change(church, concepts.merge, "portal", "facade")
    change(church, concepts.rename, "window", "Glazing")
    change(church, concepts.set_synonyms, "chapel", ["Kapelle"])
    change(church, concepts.set_side, "chapel", "interior")
    mine(church, nouns=NOUNS)
    rows = {row.word: row for row in concepts.concept_rows(church)}
    assert kept(church) == ["chapel", "evening", "facade", "glazing"]
    assert (rows["facade"].photos, rows["glazing"].photos, rows["portal"].reason) == (8, 4, "Merged into facade.")
    assert (concepts.side_of(rows["chapel"].part), rows["chapel"].part.aliases) == ("interior", ("kapelle",))
    assert [label(church, name) for name in ("a0", "a4", "a12")] == [["facade"], [], ["window"]]
    while church.history.undo():
        pass
    mine(church, nouns=NOUNS)
    assert concepts.concept_rows(church) == before


def test_a_merged_word_can_be_kept_or_dropped_on_its_own(church):
    change(church, concepts.merge, "portal", "facade")
    change(church, concepts.keep, "Portal")
    assert (kept(church), label(church, "a0")) == (KEPT, ["portal"])
    change(church, concepts.merge, "evening", "facade")
    change(church, concepts.drop, "evening")
    assert (kept(church), label(church, "a20")) == (KEPT, [])
    with pytest.raises(InputError, match="already stands for nave"):
        change(church, concepts.set_synonyms, "portal", ["nave"])


def test_mining_takes_back_only_what_nobody_touched_or_used(church):
    change(church, concepts.keep, "nave")
    with church.edit("Paint") as edit:
        edit.label_points(church.item("a"), np.arange(3), "landmark/portal")
    with church.edit("Remove") as edit:
        for number in range(16):
            edit.set_removed(church.item(f"a{number}"), True)
    mine(church, nouns=NOUNS)
    assert kept(church) == ["chapel", "nave", "portal"]
    church.history.undo()
    mine(church, nouns=NOUNS)
    assert kept(church) == KEPT


def test_a_confirmed_label_beats_the_words_until_it_is_taken_back(church):
    photo = church.item("a0")
    with church.edit("Label") as edit:
        edit.label(photo, [WHOLE], "landmark/nave")
    mine(church, nouns=NOUNS)
    shown = photo_labels(church)[photo.id]
    assert (shown.single, shown.confirmed) == ("landmark/nave", True)
    assert [each.text[each.start : each.end] for each in shown.mentions] == ["Portals"]
    change(church, concepts.drop, "nave")
    assert label(church, "a0") == []
    with church.edit("Take back") as edit:
        edit.unlabel(photo, [WHOLE])
    assert label(church, "a0") == ["portal"]


def test_review_lists_the_photo_that_its_neighbours_contradict(site):
    photos = add_spots(site, "a", [([0], "Portal", None)] * 4 + [([0], "Nave", None)] + [([1], "Nave", None)] * 3)
    concepts.add_concepts(site, ["portal", "nave"])
    [doubt] = review.rank_photos(site)
    assert doubt[:3] == (photos[4].id, "landmark/nave", "landmark/portal") and doubt.score > 0.9
    assert sorted(doubt.neighbours) == [each.id for each in photos[:4]] and review.is_open(site, doubt)
    for verdict, expected in (("accepted", "portal"), ("rejected", "nave"), ("skipped", "nave")):
        change(site, review.decide, doubt, verdict)
        assert label(site, "a4") == [expected] and not review.is_open(site, doubt)
        assert doubt.item not in [each.item for each in review.rank_photos(site)]
        site.history.undo()
        assert review.is_open(site, doubt)


def test_a_batch_has_whole_landmarks_and_its_edits_merge_back(church, tmp_path):
    add_church(church, "b")
    assert cut_batch(church, [church.item("b3")], tmp_path / "batch") == 25
    before = [row[3:7] for row in concepts.concept_rows(church)]
    change(church, concepts.keep, "chapel")
    with Project(tmp_path / "batch", "ann") as batch:
        whole, own = read_reconstruction(batch, batch.item("b")), read_reconstruction(church, church.item("b"))
        assert [batch.item(each).name for each in whole.photos] == [church.item(each).name for each in own.photos]
        assert (whole.seen != own.seen).nnz == 0
        assert [row[3:7] for row in concepts.concept_rows(batch)] == before
        assert len({photo_bytes(each, photo_of(each, each.item("b3"))) for each in (batch, church)}) == 1
        change(batch, concepts.set_side, "chapel", "interior")
        with batch.edit("Correct") as edit:
            edit.label(batch.item("b3"), [WHOLE], "landmark/nave")
            edit.label_points(batch.item("b"), np.arange(5), "landmark/window")
        export_edits(batch, tmp_path / "ann.edits")
    merge_edits(church, [tmp_path / "ann.edits"])
    parts = concepts.concepts_in(church)
    assert label(church, "b3") == ["nave"] and (church.point_parts(church.item("b"), parts) >= 0).sum() == 5
    assert {each.name: concepts.side_of(each) for each in parts}["chapel"] == "interior"


def test_identities_merge_and_disagreements_wait(church, tmp_path):
    back_up(church, tmp_path / "copy")
    with Project(tmp_path / "copy", "ann") as copy:
        for name in ("a0", "a1"):
            change(copy, set_identity, copy.item(name), "theirs")
        with copy.edit("Review") as edit:
            for card, verdict in (("kept", "rejected"), ("later", "skipped")):
                edit.rows.put("decisions", {"item": 3, "card": card}, {"verdict": verdict}, 3)
        export_edits(copy, tmp_path / "ann.edits")
    change(church, set_identity, church.item("a1"), "ours")
    merge_edits(church, [tmp_path / "ann.edits"])
    assert [photo_of(church, church.item(name)).identity for name in ("a0", "a1")] == ["theirs", "ours"]
    assert church.database.execute("SELECT * FROM decisions").fetchall() == [(3, "kept", "rejected")]
    [conflict] = open_conflicts(church.database)
    with church.edit("Settle") as edit:
        settle_conflict(church, edit, conflict, theirs=True)
    assert photo_of(church, church.item("a1")).identity == "theirs"


def test_wikiscenes_rows_give_the_published_concepts_and_labels(site, real_data):
    kind_of(site).import_sources(site, [real_data / "landmarks" / "wikiscenes-lists"], ImportOptions(), silent)
    top = mine(site)[:25]
    photos, labels = photos_in(site), photo_labels(site)
    published = {word for photo in photos for word in photo.details["published"]}
    assert len(published) == 10 and published <= {each.word for each in top if each.kept}
    assert not {"saint", "milan", "cathedral", "lady"} & {each.word for each in top}
    assert {each.coherence for each in top} == {None}
    shared = [
        {f"landmark/{w}" for w in each.details["published"]} & {*labels[each.item.id].concepts} for each in photos
    ]
    assert np.mean(list(map(bool, shared))) > 0.9


def test_shares_never_part_a_landmark(church):
    add_church(church, "b")
    assert {item.name[0] for item in share_of(church, church.items(), 2, 2)} == {"b"}


def test_tables_confirm_concepts_and_identities(church, tmp_path):
    (table := tmp_path / "table.csv").write_text("My list\n\nPhoto;Concept;Identity\na0.png;Naves;Bo\nz;nave;\n")
    assert KINDS["landmarks"].label(church, table) == KINDS["photos"].label(church, table) == (1, ["z"])
    assert (label(church, "a0"), photo_of(church, church.item("a0")).identity) == (["nave"], "Bo")
