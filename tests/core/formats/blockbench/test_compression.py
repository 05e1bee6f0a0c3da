from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blockrig.core.files import json_read
from blockrig.core.formats.blockbench.compression import MARK, unpacked
from blockrig.core.report.findings import BlockrigError
from support.projects import compressed

PATH = Path("backup.bbmodel")


def unpack(packed):
    return unpacked(compressed(packed).removeprefix(MARK), PATH)


def byte_by_byte(packed):
    """Returns None where a reference points before the start."""
    result, index = bytearray(), 0
    while index < len(packed):
        lead, size = packed[index], 2 if packed[index] < 0xE0 else 3
        if lead < 0xC0 or index + size > len(packed) or packed[index + 1] >= 0x80:
            result.append(lead)
            index += 1
            continue
        distance = int.from_bytes(packed[index + 1 : index + size])
        if not 0 < distance <= len(result):
            return None
        for _ in range(lead & 31):
            result.append(result[-distance])
        index += size
    return bytes(result)


def test_a_known_backup_unpacks():
    text = "".join(map(chr, (0x3D91, 0x1848, 0x4744, 0x2616, 0x131B, 0x1320, 0x0844, 0x7D00, 0x8000)))
    assert unpacked(text, PATH) == b'{"a":"abcdabcdabcd"}'


@given(st.text())
def test_text_without_references_comes_back(text):
    assert unpack(text.encode()) == text.encode()


REFERENCES = st.builds(lambda length, distance: bytes([0xC0 + length, distance]), st.integers(0, 31), st.integers(0, 9))
FAR_REFERENCES = st.builds(
    lambda length, distance: bytes([0xE0 + length, 0, distance]), st.integers(0, 31), st.integers(0, 255)
)


@settings(max_examples=500)
@given(st.lists(st.binary(max_size=9) | REFERENCES | FAR_REFERENCES).map(b"".join))
def test_any_bytes_unpack_as_by_the_rules_or_are_refused(packed):
    packed = b"12345678" + packed
    if (expected := byte_by_byte(packed)) is None:
        with pytest.raises(BlockrigError, match="damaged"):
            unpack(packed)
    else:
        assert unpack(packed) == expected


@settings(max_examples=500)
@given(st.text(st.characters(max_codepoint=0x8003) | st.characters()), st.sampled_from(["", "\u8000", "\u8001"]))
def test_any_text_gives_bytes_or_a_finding(text, end):
    try:
        result = unpacked(text + end, PATH)
    except BlockrigError as error:
        result = error.report.errors[0].remedy.encode()
    assert len(result) <= 100 + 31 * len(text)


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(json_read, "LARGEST_FILE", 2**20)
    assert len(unpack(b"a" + b"\xdf\x01" * 33_000)) == 1 + 31 * 33_000
    with pytest.raises(BlockrigError, match="over 1 MB"):
        unpack(b"a" + b"\xdf\x01" * 34_000)
