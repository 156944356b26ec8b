import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from partlens.errors import InputError
from partlens.formats import numbers, shape, xyz
from partlens.formats.six_decimals import parse_six_decimals
from support.files import THREE, read, write


@pytest.mark.parametrize(
    "content",
    [
        "1.5 2.5 3.5\n4.25 5 6\n-7 8 9.75",
        "  1.5\t2.5   3.5 \r\n\r\n4.25 5 6\r\n# a remark\r\n-7 8 +9.75e0\r\n",
        "X;Y;Z\r\n1,5;2,5;3,5\r\n4,25;5;6\r\n;;\r\n-7;8;9,75\r\n",
        "1,5 2,5 3,5\n4,25 5 6\n-7 8 9,75\n",
        "1.5, 2.5, 3.5,\n4.25, 5, 6,\n-7, 8, 9.75,\n",
        '"1,5","2,5","3,5"\n"4,25",5,6\n-7,8,"9,75"\n',
        "Scan of the hall,,\n,,\nZ (mm),Y (mm),X (mm)\n3.5,2.5,1.5\n6,5,4.25\n9.75,8,-7\n",
        "//X Y Z\n3\n1.5 2.5 3.5\n4.25 5 6\n-7 8 9.75\n",
        "# x, y and z follow\n1.5 2.5 3.5\n4.25 5 6\n-7 8 9.75\n",
        "sep=;\nx;y;z\n1.5;2.5;3.5\n4.25;5;6\n-7;8;9.75\n",
        "1.5 2.5 3.5\r4.25 5 6\r-7 8 9.75\r",
        "x\ty\tz\r\n1.5\t2.5\t3.5\r\n4.25\t5\t6\r\n-7\t8\t9.75\r\n".encode("utf-16"),
        "x,y,z\n1.5,2.5,3.5\n4.25,5,6\n-7,8,9.75\n".encode("utf-8-sig"),
    ],
)
def test_three_points_as_people_save_them(tmp_path, content):
    assert np.array_equal(read(write(tmp_path / "a.csv", content)).cloud.points, THREE)


@pytest.mark.parametrize("gap", ["", "nan", "n/a", "#DIV/0!"])
@pytest.mark.parametrize("row", [0, 1])
def test_a_missing_value_keeps_its_row(tmp_path, gap, row):
    rows = ["1,2,3", "4,5,6", "7,8,9"]
    rows[row] = gap + rows[row][1:]
    assert read(write(tmp_path / "a.csv", "\n".join(rows))).cloud.valid.tolist() == [row != 0, row != 1, True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2 3\n4 5 6\n7 8\n", "Line 3 has 2 values"),
        ("x;y;z\n1;2;3\n4;five;6\n", "Line 3 has 'five'"),
        ("x;y;z\n1.5;2;3\n4;1,234;6\n", "Line 3 has '1,234', but other numbers have a decimal point"),
        ("id,a,b,c\n1,2,3,4\n", "should name the columns x, y and z"),
        ("", "no points"),
        ("nan nan nan\n", "no points"),
    ],
)
def test_a_bad_or_ambiguous_text_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / "a.xyz", content))


def test_columns_without_a_header_are_told_by_their_values(tmp_path):
    found = read(write(tmp_path / "a.txt", "0 0 0 0 0 -1 200 100 50 2\n1 1 1 0.6 0.8 0 1 2 3 5\n"))
    assert found.cloud.fields["nz"].tolist() == [-1, 0]
    assert found.cloud.colours.tolist() == [[200, 100, 50], [1, 2, 3]]
    assert found.labels.tolist() == [2, 5]


def test_a_leica_file_may_hold_several_scans(tmp_path):
    found = read(write(tmp_path / "a.pts", "1\n0 0 0 12 200 100 50\n1\n1 1 1 40 1 2 3\n"))
    assert found.cloud.fields["intensity"].tolist() == [12, 40]
    assert found.cloud.colours.tolist() == [[200, 100, 50], [1, 2, 3]]
    assert found.labels is None


def test_labels_may_be_words(tmp_path):
    found = read(write(tmp_path / "a.csv", "x,y,z,Part\n0,0,0,seat\n1,0,0,\n2,0,0,côté\n".encode("cp1252")))
    assert [found.label_names.get(label) for label in found.labels] == ["seat", None, "côté"]


def test_blocks_join_up_and_count_towards_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(xyz, "BLOCK", 50)
    points = np.arange(300.0).reshape(-1, 3) + 0.5
    np.savetxt(tmp_path / "a.xyz", points, fmt="%g")
    assert np.array_equal(read(tmp_path / "a.xyz").cloud.points, points)
    with pytest.raises(InputError, match="Line 101 has 'x'"):
        read(write(tmp_path / "b.xyz", (tmp_path / "a.xyz").read_text() + "1 x 3\n"))
    monkeypatch.setattr(shape, "MAX_POINTS", 99)
    with pytest.raises(InputError, match="limit is 99"):
        read(tmp_path / "a.xyz")


def as_text(table):
    text = io.BytesIO()
    np.savetxt(text, table, fmt="%.6f")
    return text.getvalue()


@given(arrays(float, st.tuples(st.integers(1, 20), st.integers(1, 7)), elements=st.floats(-99.9, 99.9)))
def test_the_six_decimal_parser_agrees_with_numpy_to_the_bit(table):
    text = as_text(table)
    texts = [text, as_text(table[:1]), text]
    parsed = parse_six_decimals(texts, table.shape[1])
    assert [each.tobytes() for each in parsed] == [np.loadtxt(io.BytesIO(each)).tobytes() for each in texts]


def test_the_six_decimal_parser_never_misreads_a_changed_byte():
    text = as_text([[-12.345678, 0.5], [7, 99.000001]])
    for place in range(len(text)):
        for byte in range(256):
            changed = text[:place] + bytes([byte]) + text[place + 1 :]
            if (parsed := parse_six_decimals([changed], 2)) is not None:
                assert parsed[0].ravel().tolist() == list(map(float, changed.split()))


def test_large_numbers_take_the_general_parser(tmp_path):
    table = np.array([[5400000.01, -100, 3]])
    assert np.array_equal(np.transpose(numbers.read_numbers(write(tmp_path / "a.txt", as_text(table)))), table)
