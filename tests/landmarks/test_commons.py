import json
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from partlens.cli.main import app
from partlens.errors import Cancelled, InputError
from partlens.exchange.options import COMMONS_API, CommonsOptions
from partlens.formats import mediawiki
from partlens.landmarks.commons import import_commons
from partlens.progress import silent
from partlens.project.photos import photos_in
from partlens.worker.handlers import handle
from partlens.worker.site_requests import ImportCommons
from support.wiki import serving

TREE = {
    "Old Minster": ["Inside", "Outside", "front.jpg", "nave 1.jpg", "plan.svg", "bells.ogg"],
    "Inside": ["Naves", "Old Minster", "vault.JPG"],
    "Outside": ["Inside", "a.jpg", "b.jpg", "c.png"],
    "Naves": ["Inside", "Pews", "nave 1.jpg", "nave 2.jpg"],
    "Pews": ["pew.jpg"],
}


@pytest.fixture
def wiki(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(TREE) as server:
        server.slept = []
        monkeypatch.setattr(mediawiki, "time", SimpleNamespace(sleep=server.slept.append))
        yield server


def fetch(project, wiki, progress=silent, **options):
    return import_commons(project, "category:old_Minster", CommonsOptions(api=wiki.api, **options), progress)


def filed(project):
    return {photo.item.name: photo.categories[1:] for photo in photos_in(project)}


def test_a_tree_with_cycles_and_pages_comes_in_once_under_the_deepest_category(project, wiki):
    report = fetch(project, wiki, contact="me@example.org")
    assert filed(project) == {
        **{"front": (), "vault": ("Inside",), "pew": ("Inside", "Naves", "Pews")},
        **dict.fromkeys("abc", ("Outside",)),
        **dict.fromkeys(("nave 1", "nave 2"), ("Inside", "Naves")),
    }
    assert (report.imported, len(wiki.downloads), project.kind) == (8, 8, "landmarks")
    front = photos_in(project)[0]
    page = f"{wiki.address}/wiki/File:front.jpg"
    assert front.details == {"author": "Example", "licence": "CC BY 4.0", "url": page, "file": "front.jpg"}
    assert (front.landmark, front.item.source) == ("Old Minster", page)
    assert [caption.text for caption in project.captions(front.item)] == ["The view & more: front.jpg"]
    assert all(agent.startswith("Partlens/") and "(me@example.org)" in agent for _, _, agent in wiki.asked)
    assert all(query["maxlag"] == "5" for _, query, _ in wiki.asked if query)
    assert all("continue" in query for _, query, _ in wiki.asked if "cmcontinue" in query)


def test_depth_and_count_are_bounded_and_the_categories_share_the_count(project, wiki):
    report = fetch(project, wiki, depth=1, limit=3)
    assert sorted(filed(project).values()) == [(), ("Inside",), ("Outside",)]
    assert "Naves" in report.notes[0] and "3 photos" in report.notes[1]
    with pytest.raises(InputError, match="depth"):
        CommonsOptions(depth=99)


def test_a_cancelled_import_keeps_what_came_and_carries_on(project, wiki):
    def cancel(update):
        if update.stage == "Downloading" and update.done == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        fetch(project, wiki, cancel)
    assert len(filed(project)) == 3
    report = fetch(project, wiki)
    assert (report.imported, report.already_there, len(wiki.downloads)) == (5, 3, 8)


@pytest.mark.parametrize(
    ("answers", "seconds"),
    [
        ([(429, {"Retry-After": "17"}, b"")], 17),
        ([(429, {}, b""), (503, {"Retry-After": "soon"}, b"")], 5 + 10),
        ([(200, {"Retry-After": "1", "MediaWiki-API-Error": "maxlag"}, b'{"error": {"code": "maxlag"}}')], 5),
    ],
)
def test_it_waits_as_long_as_the_server_asks(project, wiki, answers, seconds):
    wiki.next_answers = list(answers)
    assert fetch(project, wiki).imported == 8
    assert sum(wiki.slept) == seconds


def test_a_server_that_stays_busy_ends_the_import_and_nothing_is_lost(project, wiki):
    wiki.answers["/thumb/5"] = (429, {}, b"")
    with pytest.raises(mediawiki.Unavailable, match="carries on"):
        fetch(project, wiki)
    assert wiki.downloads[-6:] == ["/thumb/5"] * 6
    assert len(filed(project)) == len(wiki.downloads) - 6 > 0


def test_bad_files_and_other_hosts_are_refused_by_name(project, wiki):
    with serving({}) as stranger:
        wiki.urls["a.jpg"] = f"{stranger.address}/thumb/1"
        wiki.answers["/thumb/1"] = (302, {"Location": f"{stranger.address}/thumb/1"}, b"")
        wiki.answers["/thumb/2"] = (302, {"Location": "/thumb/20"}, b"")
        wiki.answers["/thumb/5"] = (404, {}, b"")
        wiki.answers["/thumb/7"] = (200, {}, b"no picture")
        report = fetch(project, wiki)
    assert not stranger.asked
    reasons = {each.source: each.reason for each in report.refused}
    assert reasons.keys() == {"a.jpg", "front.jpg", "vault.JPG", "b.jpg"} and report.imported == 4
    assert "does not belong" in reasons["front.jpg"] and "404" in reasons["vault.JPG"]


def test_only_wikimedias_own_hosts_belong_to_commons():
    assert mediawiki.belongs_to("https://upload.wikimedia.org/a.jpg", COMMONS_API)
    for url in (
        "http://upload.wikimedia.org/a",
        "https://wikimedia.org.example/a",
        "https://x.example\\@a.wikimedia.org",
    ):
        assert not mediawiki.belongs_to(url, COMMONS_API)
    with pytest.raises(InputError, match="contact"):
        mediawiki.Wiki(COMMONS_API, " ", silent)  # making one asks nothing of the server


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"<html>", "does not answer as"),
        (b'{"query": {"categorymembers": [1]}}', "does not answer as"),
        (b'{"error": {"code": "invalidcategory", "info": "Not valid."}}', "Not valid"),
        (b'{"continue": {"cmcontinue": "for ever"}}', "holds no photos"),
    ],
)
def test_odd_answers_get_a_message(project, wiki, body, message):
    wiki.answers["/w/api.php"] = (200, {}, body)
    with pytest.raises(InputError, match=message):
        fetch(project, wiki)


def test_the_command_and_the_request(project, wiki):
    arguments = ["commons", str(project.root), f"{wiki.address}/wiki/Category:Naves", "--api", wiki.api]
    result = CliRunner().invoke(app, [*arguments, "--depth", "0", "--landmark", "Old Minster", "--json"])
    assert json.loads(result.stdout)["imported"] == 2
    assert handle(ImportCommons(project.root, "Old Minster", CommonsOptions(api=wiki.api)), silent).imported == 6
