import pytest
from hypothesis import given
from hypothesis import strategies as st

from partlens.landmarks.words import Vocabulary

WORDS = Vocabulary(
    {name: [name] for name in ("nave", "portal", "facade", "altar", "organ", "arch", "gallery")}
    | {"window": ["window", "stained glass", "vitrail"], "rose": ["rose window"]}
)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("nave looking towards portal", ["nave"]),
        ("West facade", ["facade"]),
        ("Altar in the left nave", ["altar", "nave"]),
        ("Altar left of the portal", ["altar"]),
        ("Organ next to the altar", ["organ"]),
        ("Nave towards the altar, organ and window", ["nave"]),
        ("Seen from the south, the FAÇADES", ["facade"]),
        ("Fac\u0327ade", ["facade"]),
        ("View towards St. Mary's altar", []),
        ("View towards the altar. The organ is new", ["organ"]),
        ("View from the top. Nave", ["nave"]),
        ("From above\nNave_from_above_-_Organ", ["nave", "organ"]),
        ("Nave from above - Organ", ["nave", "organ"]),
        ("arches and galleries", ["arch", "gallery"]),
        ("Stained-glass of the rose windows", ["window", "rose"]),
        ("Altarpiece of an organist in Navarre", []),
        ("main_portal_02", ["portal"]),
    ],
)
def test_a_photo_shows_what_no_connector_cancels(text, shown):
    assert [each.concept for each in WORDS.find(text) if not each.after] == shown


@given(st.lists(st.sampled_from(["Nave", "portals", "to", "of", "west", ",", ".", "("]) | st.text(max_size=4)))
def test_each_find_points_at_its_own_word(words):
    text = " ".join(words)
    found = [text[each.start : each.end] for each in WORDS.find(text) if each.concept in ("nave", "portal")]
    assert found == [word for word in words if word in ("Nave", "portals")]
