import shutil

import numpy as np
import pytest

from partlens.demo.create import SHIPPED_RUN, create_demo, reset_demo
from partlens.errors import ProjectError
from partlens.project import Project
from partlens.search.embedding import PartEmbedder
from partlens.search.inspector import Inspector
from partlens.search.results import SAVED_QUERIES
from partlens.search.searcher import Searcher
from support.learning import seat


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("demo")
    assert create_demo(root) >= 1000
    return root


@pytest.fixture
def demo(demo_folder, tmp_path):
    with Project(shutil.copytree(demo_folder, tmp_path / "demo")) as project:
        yield project


def test_the_demo_searches_by_parts_without_reading_a_shape(demo):
    searcher, updates = Searcher(demo), []

    def parts_of_hits(text):
        hits = searcher.search(text, 10, updates.append).hits
        return [{segment.label for segment in demo.segments(demo.item(hit.item))} for hit in hits]

    assert sum("chair/arm" in parts for parts in parts_of_hits("a chair with armrests")) >= 9
    assert (
        sum("chair/seat" in parts and "chair/arm" not in parts for parts in parts_of_hits("a chair with no arms")) >= 9
    )
    assert sum("table/base" in parts for parts in parts_of_hits("a round table on a pedestal")) >= 9
    assert not {"Reading views", "Indexing"} & {update.stage for update in updates}
    assert sum(path.stat().st_size for path in SHIPPED_RUN.parent.rglob("*")) <= 10_000_000


def test_the_shipped_embeddings_are_those_of_the_shipped_model(demo):
    searcher, items = Searcher(demo), demo.items()[::300]
    searcher.update()
    assert isinstance(searcher.embedder, PartEmbedder)
    searcher.embedder.prepare(items, lambda _: None)
    shipped = searcher.index.vectors[[item.id for item in items]]
    np.testing.assert_allclose(searcher.embedder.shapes(items).vectors, shipped, atol=0.03)


def test_overlays_need_no_clip(demo, monkeypatch):
    monkeypatch.setattr("partlens.search.features.load_clip", None)
    inspector, parts = Inspector(demo), {part.id: part for part in demo.parts()}
    agreements = [
        np.mean(
            inspector.overlay(item).prototypes()
            == demo.point_parts(item, [parts[each] for each in inspector.run.parts])
        )
        for item in demo.items("test")[:10]
    ]
    assert np.mean(agreements) > 0.9


def test_a_reset_drops_edits_keeps_saved_queries_and_never_touches_other_shapes(demo, trained, monkeypatch):
    monkeypatch.setattr("partlens.demo.create.SHAPES", 30)
    with demo.edit("Remove") as edit:
        edit.set_removed(demo.items()[0], True)
    demo.database.set_setting(SAVED_QUERIES, [{"text": "a stool", "like": []}])
    demo.close()
    assert reset_demo(demo.root) == 30
    with Project(demo.root) as fresh:
        assert fresh.database.setting(SAVED_QUERIES)[0]["text"] == "a stool"
        fresh.add_items([seat("mine", "red", True, None, 0)])
    for root in (demo.root, trained.root):
        with pytest.raises(ProjectError, match="left as it is"):
            reset_demo(root)
    with pytest.raises(ProjectError, match="already holds"):
        create_demo(trained.root)
