"""The text of written numbers, against the standard library's reading of it."""

import json
import math
import re
from collections import OrderedDict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blockrig.core.files import json_read, json_write
from blockrig.core.files.key_tables import Table, TimedVectors, Transforms, plain, read_with_tables
from blockrig.core.report.findings import BlockrigError


def tables(rows, decimals):
    vectors = np.array(rows, dtype=float)
    keys = TimedVectors.of(np.arange(len(rows)) * 0.05, vectors, decimals)
    return {"keys": keys, "rows": Transforms.of(np.hstack([vectors, vectors, -vectors, vectors[:, :1]]), decimals)}


def test_small_numbers_are_written_out():
    small = [1e-05, -2.5e-07, 3]
    content = {"list": small} | tables([small], 8)
    text = json_write.encode(content).decode()
    assert (json.loads(text), text.count("[0.00001, -0.00000025, 3]")) == (content, 3)


@pytest.mark.parametrize("broken", [[1, math.inf], *tables([[math.nan] * 3], 3).values()])
def test_what_is_no_number_is_refused(broken):
    with pytest.raises(ValueError, match="not JSON compliant"):
        json_write.encode({"a": broken})


NUMBERS = st.floats(-1e7, 1e7) | st.floats(-1, 1) | st.sampled_from([0.0005, -0.0004, 9.9995, 100, -10.1, 1e13])


@given(st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), min_size=1, max_size=5), st.integers(3, 8))
def test_a_table_reads_back_as_the_numbers_that_are_replayed(rows, decimals):
    content = tables(rows, decimals)
    text = json_write.encode(content).decode()
    assert json.loads(text) == content
    errors = np.abs(np.array(list(plain(content["keys"]).values())) - rows)
    assert (errors <= 0.5 * 10.0**-decimals + 2 * np.spacing(np.abs(rows) + 10.0**-decimals)).all()
    assert not re.search(r"\.\d*0[],]|\.[],]|-0[],]|[ [-]0\d", text)
    assert json_write.size_of(content) == len(text)
    assert json_write.canonical_text(content) == json_write.canonical_text(json.loads(text))


@pytest.mark.parametrize(
    ("old", "new", "tables_left"),
    [
        ("", "", 2),
        ("\n", "\r\n", 2),
        ('"0.05": [4,', '"0.05": [4.0,', 1),
        ('"0.05": [4,', '"0.05": [-0,', 1),
        ('"0.05": [4,', '"0.05": ["q.life_time",', 1),
        ('"0.05"', '"0.0"', 1),
        ('"0.05"', '"0.050"', 1),
        ('"0.05"', '"7.0"', 1),
        ('"loc": [4', '"note": 1, "loc": [4', 1),
        ('  "rows"', '  /* {\n  "1.0": [1, 2, 3]\n } */ "rows"', 2),
    ],
)
def test_a_file_read_with_tables_is_the_same_document(tmp_path, old, new, tables_left):
    text = json_write.encode(tables([[1, -2.5, 0], [4, 0.001, 60], [7, 8, 9]], 3)).decode()
    assert old in text
    (path := tmp_path / "clip.json").write_bytes(text.replace(old, new).encode())
    ours, usual = read_with_tables(path, {}), json_read.read(path)
    assert ours == usual and json_write.canonical_text(ours.content) == json_write.canonical_text(usual.content)
    assert sum(isinstance(each, Table) for each in ours.content.values()) == tables_left


@pytest.mark.parametrize(("old", "new", "line"), [(b'"rows":', b'"rows"', 9), (b',\n    "0.1"', b'\n"0.1"', 5)])
def test_a_break_in_or_after_a_table_is_reported_in_its_own_line(tmp_path, old, new, line):
    text = json_write.encode(tables([[1, 2, 3]] * 5, 3)).replace(old, new)
    (path := tmp_path / "clip.json").write_bytes(text)
    with pytest.raises(BlockrigError, match=f"line {line},"):
        read_with_tables(path, {})


@given(st.lists(NUMBERS, max_size=9), st.sampled_from([0, 4, 6]))
def test_a_long_list_has_the_text_of_a_plain_one(values, decimals):
    numbers = json_write.NumericList(np.array(values) if decimals else np.array(values).astype(int), decimals)
    assert json_write.encode({"a": numbers}) == json_write.encode({"a": list(numbers)})


@given(st.lists(NUMBERS | st.integers(-9, 9), max_size=9))
def test_a_list_of_numbers_is_one_line_without_exponents(values):
    text = json_write.encode(values).decode()
    assert (json.loads(text), text.count("\n"), "e" in text) == (values, 1, False)


@given(
    st.dictionaries(
        st.text("ab_'\"1", max_size=9), st.lists(NUMBERS, max_size=4) | NUMBERS | st.booleans(), max_size=6
    ).map(lambda fields: {"origin": [1, -2.5]} | fields)
)
def test_an_object_of_numbers_is_laid_out_as_any_other(fields):
    assert json_write.encode(fields) == json_write.encode(OrderedDict(fields))
    assert json_write.encode([fields]) == json_write.encode([OrderedDict(fields)])


@pytest.mark.parametrize("last", [{"size": [1.0, -0.0]}, {"uv": {"up": [1]}, "mirror": True}, {"size": [1e-05]}, {}])
def test_fixed_objects_have_the_texts_of_a_plain_list(last):
    cubes = [{"uv_size": [0.5, -2], "uv": [3, 4], "inflate": 0.25}, {"origin": [1.2345] * 20, "a": 1}, last]
    fixed = json_write.FixedObjects(cubes)
    assert json_write.encode({"cubes": fixed}) == json_write.encode({"cubes": cubes})
    assert json_write.canonical_text(fixed) == json_write.canonical_text(cubes)


@pytest.mark.parametrize("numbers", [[], [0, 2, 1, 2, 2, 0], [-1, 0, 0, 0], [10**9, 1]])
def test_a_list_of_integers_has_the_text_of_the_standard_library(numbers):
    assert json_write.NumericList(np.array(numbers, dtype=np.int64), 0).text == json.dumps(numbers)
