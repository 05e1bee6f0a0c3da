"""Every control has a tooltip, every disabled one says why, and every text has a translation."""

import string
import sys

import bpy
import pytest

from blockrig import operators
from blockrig.core.report import codes
from blockrig.core.report.nearest import with_nearest
from blockrig.core.targets import TARGETS
from blockrig.operators import texts
from blockrig.scene import examples
from blockrig.ui import translations
from support import drawing
from support.loading import ROOT

sys.path.append(str(ROOT / "tools"))
import collect_texts

LANGUAGES = sorted(translations.FOLDER.glob("*.po"))


def test_every_button_menu_and_setting_has_a_tooltip():
    missing = []
    for cls, description in collect_texts.descriptions():
        if issubclass(cls, bpy.types.Operator | bpy.types.Menu) and not collect_texts.tooltip_of(cls):
            missing.append(cls.__name__)
        for setting in collect_texts.shown_properties(description):
            is_group = setting.type == "POINTER" and setting.fixed_type.identifier.startswith("Blockrig")
            if not (setting.description or is_group or setting.type == "COLLECTION"):
                missing.append(f"{cls.__name__}.{setting.identifier}")
    assert missing == []


@pytest.mark.parametrize("has_model", [False, True])
def test_every_disabled_button_says_why(has_model):
    if has_model:
        bpy.ops.blockrig.add_model(kind="EMPTY")
    names = [cls.bl_idname.partition(".")[2] for cls in operators.classes() if issubclass(cls, bpy.types.Operator)]
    disabled = [operator for name in names if not (operator := getattr(bpy.ops.blockrig, name)).poll()]
    assert len(disabled) > 10
    for operator in disabled:
        with pytest.raises(RuntimeError, match=r"poll\(\) (?!failed)\w"):
            operator()


def placeholders(text):
    return sorted({(name, spec) for _, name, spec, _ in string.Formatter().parse(text) if name is not None})


@pytest.mark.parametrize("path", LANGUAGES, ids=lambda path: path.stem)
def test_no_translation_is_missing_outdated_or_has_other_placeholders(path):
    catalogue, wanted = translations.read_catalogue(path), collect_texts.all_texts()
    assert len(wanted) > 3000 and sorted(catalogue.keys() ^ wanted.keys()) == [], "Run make texts, and translate"
    assert [text for text in catalogue if placeholders(text) != placeholders(catalogue[text])] == []


@pytest.mark.parametrize("to", TARGETS)
def test_the_collected_texts_have_every_label_that_the_sidebar_draws(to, monkeypatch):
    examples.build("moveset" if to == "epicfight" else "bedrock")
    model = bpy.data.armatures[0].blockrig
    model.target, model.pack, model.behavior_pack = to, "entity", True
    known, labels = collect_texts.all_texts(), []
    # What has been through a template is marked, since it cannot be looked up any more.
    monkeypatch.setattr(texts, "pgettext_iface", lambda text: f"§{text}" if text in known else text)
    monkeypatch.setattr(drawing, "on_label", labels.append)
    drawing.sidebar()
    unknown = {text for text in labels if text not in known and "§" not in text and any(map(str.isalpha, text))}
    # These are the game's own words, and two choices that Blender has translated already.
    assert len(labels) > 10 and unknown <= {"no_physics", "fixed_head_rotation", "Pet, walking"}


def test_a_finding_is_translated_with_its_values_and_its_suggestion(monkeypatch):
    catalogue = translations.read_catalogue(translations.FOLDER / "zh_HANS.po")
    # Blender as a Python module is built without its languages. `make test-gui` switches a real one to Chinese.
    monkeypatch.setattr(texts, "pgettext_rpt", lambda text: catalogue.get(text, text))
    finding = codes.NO_CLIPS('"{armature}" has no clip to export.', args={"armature": "{fox}"})
    message = texts.message_of(with_nearest(finding, "wolk", ["walk"]))
    assert "{fox}" in message and "walk" in message and "export" not in message and "nearest" not in message
    lines = texts.wrapped(message * 3, 120)
    assert len(lines) > 2 and "".join(lines).replace(" ", "") == message.replace(" ", "") * 3


def test_a_catalogue_is_read_as_translators_tools_save_it(tmp_path):
    text = 'msgid ""\nmsgstr "x"\n\n#: a\nmsgid ""\n"A \\"long\\" "\n"one"\nmsgstr "Lang"\n\n'
    text += '#, fuzzy\nmsgid "B"\nmsgstr "b"\n'
    (tmp_path / "de.po").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert translations.read_catalogue(tmp_path / "de.po") == {'A "long" one': "Lang"}
