from dataclasses import replace

from partlens.project import Suggestion
from partlens_explorer.state.colouring import Colouring, ColourMode
from support.learning import seat


def test_points_and_legend_share_the_parts_colours(document, scene, jobs):
    colouring = Colouring(document, scene, jobs)
    assert colouring.colours()[::200].tolist() == [[0xE6, 0x9F, 0], [0, 0x9E, 0x73], [0, 0x72, 0xB2]]
    assert colouring.legend() == [("back", "#0072b2"), ("seat", "#e69f00"), ("leg", "#009e73")]
    colouring.set_mode(ColourMode.REAL)
    assert (colouring.colours() == (210, 30, 30)).all()


def test_a_suggestion_does_not_look_like_a_label(document, scene, jobs, seats):
    (item,) = seats.add_items([replace(seat("new", "red", True, None, 99), labels={0: "chair/seat"})])
    seats.suggest([Suggestion(item.id, 1, "chair/seat", 0.6, "test")])
    scene.open("new")
    colouring = Colouring(document, scene, jobs)
    assert [swatch.text for swatch in colouring.legend()] == ["seat", "seat?", "unnamed"]
    assert len({tuple(colour) for colour in colouring.colours()}) == 3


def test_slots_without_a_model_say_what_to_do_and_start_no_engine(document, scene, jobs):
    colouring = Colouring(document, scene, jobs)
    colouring.set_mode(ColourMode.SLOT)
    assert "Train one" in colouring.remark
    assert colouring.colours().shape == (600, 3)
    assert not jobs.engines
