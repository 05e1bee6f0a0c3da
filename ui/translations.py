"""Hands the translations in `locale/` to Blender. Each file is named after a language as Blender spells it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

FOLDER = Path(__file__).parent.parent / "locale"
_STRINGS = r'((?:".*"\s*)+)'
_ENTRY = re.compile(rf"^(#,.*fuzzy.*\n(?:#.*\n)*)?msgid {_STRINGS}^msgstr {_STRINGS}", re.MULTILINE)
_CONTEXTS = ("*", "Operator")
"""Blender looks the label of a button that runs an operator up in a context of its own."""


def read_catalogue(path: Path) -> dict[str, str]:
    """Return the translations of a gettext file by their English texts, without the empty and the fuzzy ones."""
    entries = _ENTRY.findall(path.read_text(encoding="utf-8-sig"))
    pairs = ((_joined(english), _joined(translation)) for is_fuzzy, english, translation in entries if not is_fuzzy)
    return {english: translation for english, translation in pairs if english and translation}


def _joined(strings: str) -> str:
    return "".join(map(json.loads, strings.strip().splitlines()))


@contextmanager
def registered() -> Iterator[None]:
    """Let Blender translate Blockrig's texts while the context lasts."""
    languages = {
        path.stem: {(context, english): text for english, text in read_catalogue(path).items() for context in _CONTEXTS}
        for path in FOLDER.glob("*.po")
    }
    bpy.app.translations.register(__name__, languages)
    try:
        yield
    finally:
        bpy.app.translations.unregister(__name__)
