import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from partlens.errors import InputError
from partlens.formats.captions import read_captions
from partlens.formats.tables import read_table, write_table
from support.files import write

CAPTIONS = [("a", "tall, with arms"), ("b", "façade − rouge"), ("b", "low")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", 'item,caption\na,"tall, with arms"\nb,façade − rouge\nb,low\n'),
        ("c.csv", 'id,modelId,description\n1,a,"tall, with arms"\n2,b,façade − rouge\n3,b,low'.encode("utf-8-sig")),
        ("c.csv", "Our captions;\r\n;\r\n Text ;ITEM\r\ntall, with arms;a\r\n;\r\nfaçade − rouge;b\r\nlow;b\r\n"),
        ("c.txt", "item\tcaption\r\na\ttall, with arms\r\nb\tfaçade − rouge\r\nb\tlow\r\nc\t\r\n".encode("utf-16")),
        ("c.csv", 'item, caption\na, tall, with arms\nb, "façade\n− rouge"\nitem, caption\nb, low\n'),
        ("c.json", '{"a": "tall, with arms", "b": ["façade − rouge", "low"]}'),
        ("c.json", '{"name": "mine", "all": [{"id": "a", "text": "tall, with arms"}, {"id": "c"}, '
                   '{"model_id": "b", "captions": ["façade − rouge", "low"]}]}'.encode("utf-16")),
        ("c.jsonl", '{"item": "a", "caption": "tall, with arms"}\r\n\r\n'
                    '{"item": "b", "caption": "façade − rouge"}\r\n{"item": "b", "caption": "low"}'),
    ],
)  # fmt: skip
def test_captions_as_people_save_them(tmp_path, name, content):
    assert [(row.item, row.text) for row in read_captions(write(tmp_path / name, content))] == CAPTIONS


def test_windows_text(tmp_path):
    path = write(tmp_path / "c.csv", "item;caption\na;“façade” – 5 €\n".encode("cp1252"))
    assert read_captions(path)[0].text == "“façade” – 5 €"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "a,tall\n", "header row that names the columns item, caption"),
        ("c.csv", 'item,caption\na,"tall\nb,low\n', "Line 2 .* quotes"),
        ("c.csv", "caption,item\ntall, with arms,a\n", "Line 2 has more cells"),
        ("c.xlsx", "PK", "Save it as CSV"),
        ("c.json", '["tall"]', "belongs to no item"),
        ("c.json", "[" * 100_000, "cannot be read"),
    ],
    ids=range(6),
)
def test_unusable_captions_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_captions(write(tmp_path / name, content))


@given(st.lists(st.text("=+-@'\",; aé", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_written_text_is_no_formula_and_comes_back(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    write_table(path, ["item", "number"], [(text, -1) for text in texts])
    assert not any(row[0].startswith(tuple("=+-@")) for row in csv.reader(path.read_text("utf-8").splitlines()))
    rows = read_table(path, {"item": ["item"], "number": ["number"]})
    assert [row.cells for row in rows] == [{"item": text, "number": "-1"} for text in texts]
