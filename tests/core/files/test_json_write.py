"""The text of written numbers, against the standard library's reading of it."""

import json
import math
import re
from collections import OrderedDict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blockrig.core.files import json_write


def tables(rows, decimals):
    vectors = np.array(rows, dtype=float)
    keys = json_write.NumericKeys([f"{index}.0" for index in range(len(rows))], vectors, decimals)
    return {"keys": keys, "rows": json_write.NumericRows({"loc": vectors, "sca": -vectors[:, :1]}, decimals)}


def test_small_numbers_are_written_out():
    small = [1e-05, -2.5e-07, 3, 0.5]
    content = {"list": small} | tables([small], 8)
    text = json_write.encode(content).decode()
    assert (json.loads(text), text.count("[0.00001, -0.00000025, 3, 0.5]")) == (content, 3)


@pytest.mark.parametrize("broken", [[1, math.inf], *tables([[math.nan]], 3).values()])
def test_what_is_no_number_is_refused(broken):
    with pytest.raises(ValueError, match="not JSON compliant"):
        json_write.encode({"a": broken})


NUMBERS = st.floats(-1e7, 1e7) | st.floats(-1, 1) | st.sampled_from([0.0005, -0.0004, 9.9995, 100, -10.1, 1e13])


@given(st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), min_size=1, max_size=5), st.integers(3, 8))
def test_a_table_reads_back_as_the_numbers_that_are_replayed(rows, decimals):
    content = tables(rows, decimals)
    text = json_write.encode(content).decode()
    assert json.loads(text) == content
    errors = np.abs(np.array(list(content["keys"].values())) - rows)
    assert (errors <= 0.5 * 10.0**-decimals + 2 * np.spacing(np.abs(rows) + 10.0**-decimals)).all()
    assert not re.search(r"\.\d*0[],]|\.[],]|-0[],]|[ [-]0\d", text)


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
