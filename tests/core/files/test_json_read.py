"""JSON as people save it gives the same values as a clean file."""

import json
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from blockrig.core.files import json_read

TEXTS = st.text('a"\\/*,]} \né', max_size=6)
VALUES = st.recursive(
    TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=8
)


@given(
    VALUES,
    st.sampled_from(["\n", "\r\n", "\r", ' // ", ]\r', '/* "\n// */']),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_comments_commas_line_ends_and_marks_change_no_value(value, between, encoding, mark):
    text = json.dumps({"a": value}, indent=0, ensure_ascii=False)[:-1] + ",\n}"
    raw = (mark + text.replace("\n", between)).encode(encoding)
    assert json_read.parse(raw, Path("a.json")).content == {"a": value}
