"""A few seeded cases of the fuzzer, with those that once found a fault. tests/benchmarks/fuzz.py runs many more."""

import sys

import pytest

if sys.platform != "linux":
    pytest.skip("The caps are Linux's.", allow_module_level=True)

from support.fuzzing import SETS, fuzz

ONCE_FAILED = {
    "scans": [27, 80, 220, 1288],
    "shapenetpart": [4, 94],
    "partnet": [85],
    "hdf5": [29, 95, 97],
    "pictures": [1269],
}


@pytest.mark.parametrize("name", SETS)
def test_a_damaged_file_is_read_or_refused_within_the_caps(name, tmp_path):
    assert list(fuzz(name, tmp_path, [*range(10), *ONCE_FAILED.get(name, ())])) == []
