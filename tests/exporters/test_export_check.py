"""Every export is checked before it is written, and a mistyped name is reported at the setting that has it."""

import bpy
import pytest

from blockrig import api
from support import files, scenes
from support.exports import read_json
from support.packs import edit


@pytest.fixture
def mob():
    armature = scenes.limb()
    scenes.turn(armature, "arm", {0: (0, 0, 0), 5: (40, 0, 0), 10: (0, 0, 0)})
    action = scenes.name_action(armature, "idle")
    action.blockrig.loop = "LOOP"
    action.pose_markers.new("now").frame = 2
    return armature


def clip():
    return bpy.data.actions["idle"].blockrig


def add_event(kind, **settings):
    event = clip().events.add()
    for name, value in {"kind": kind, "marker": "now", "effect": "a", **settings}.items():
        setattr(event, name, value)


@pytest.mark.parametrize(
    ("mistype", "setting", "nearest", "place"),
    [
        (lambda _: setattr(clip(), "condition", "q.is_sittng"), "Play When", "query.is_sitting", "idle"),
        (lambda _: setattr(clip(), "blend_weight", "q.helth"), "Blend Weight", "query.health", "idle"),
        (lambda _: add_event("TIMELINE", script="v.a = q.is_bayb;"), "Script", "query.is_baby", "idle"),
        (lambda _: add_event("SOUND", effect_id="mob.cat.meaw"), "Game's Name", "mob.cat.meow", "idle"),
        (
            lambda _: add_event("PARTICLE", effect_id="heart_particle"),
            "Game's Name",
            "minecraft:heart_particle",
            "idle",
        ),
        (lambda mob: setattr(mob.data.blockrig, "material", "entity_alphatset"), "Material", "entity_alphatest", "mob"),
        (lambda mob: setattr(mob.data.bones["arm"].blockrig, "material", "spidr"), "Material", "spider", "arm"),
    ],
)
def test_a_typo_is_one_warning_at_its_setting_in_every_export(mob, tmp_path, mistype, setting, nearest, place):
    mistype(mob)
    reports = [api.check(mob, pack="entity"), *(api.export(mob, out=tmp_path, pack="entity") for _ in range(2))]
    for report in reports:
        (finding,) = report.warnings
        assert (finding.code, finding.bone or finding.clip or finding.object) == ("unknown-name", place)
        assert setting in finding.message and f'"{nearest}"' in finding.message
    assert {each.args["nearest"] for each in api.check_files(tmp_path).findings} == {nearest}


def test_a_name_that_the_pack_defines_is_no_typo_and_one_that_is_not_written_is_none_either(mob, tmp_path):
    add_event("SOUND", effect_id="mob.yak.low")
    assert api.export(mob, out=tmp_path).warnings == []
    files.write(tmp_path / "sounds/sound_definitions.json", {"sound_definitions": {"mob.yak.low": {}}})
    assert api.export(mob, out=tmp_path, pack="entity").warnings == []


def test_an_error_of_the_check_writes_nothing_and_names_the_clip(mob, tmp_path):
    add_event("TIMELINE", script="v.a = math.sine(1);")
    with pytest.raises(api.BlockrigError) as refused:
        api.export(mob, out=tmp_path)
    assert [(each.code, each.clip) for each in refused.value.report.errors] == [("bad-molang", "idle")]
    assert list(tmp_path.iterdir()) == []
    (error,) = api.check(mob).errors
    assert error.file.replace("\\", "/") == "animations/mob.animation.json"
    assert api.export(mob, "geckolib", out=tmp_path).ok


def test_what_an_export_does_to_another_entity_is_reported_once(mob, tmp_path):
    api.export(mob, out=tmp_path, pack="entity")
    other = read_json(tmp_path / "entity/mob.entity.json")
    other["minecraft:client_entity"]["description"] |= {"identifier": "zoo:other", "materials": {"default": "wrong"}}
    files.write(tmp_path / "entity/other.json", other)
    edit(tmp_path / "manifest.json", lambda manifest: manifest["header"].update(uuid="mine"))
    add_event("SOUND", effect_id="mob.cat.meow")
    (finding,) = api.export(mob, out=tmp_path, pack="entity").warnings
    assert (finding.code, finding.clip, finding.file) == (
        "effect-not-mapped",
        "idle",
        str(tmp_path / "entity/other.json"),
    )
    assert api.export(mob, out=tmp_path, pack="entity").warnings == []


@pytest.mark.parametrize(
    ("to", "options"),
    [
        ("bedrock", {"pack": "entity", "behavior_pack": True}),
        ("bedrock", {"pack": "item"}),
        ("geckolib", {"pack": "entity"}),
        ("epicfight", {"pack": "both"}),
        ("tiedup", {}),
    ],
)
def test_a_check_reports_what_an_export_into_an_empty_folder_does(mob, tmp_path, to, options):
    add_event("SOUND", locator="nowhere")
    clip().bindings.add().motion = "IDLE"
    exported = api.prepare_export(mob, to, out=tmp_path / "pack", **options).report.findings
    checked = api.check(mob, to, **options).findings
    assert [(each.code, each.message) for each in checked] == [(each.code, each.message) for each in exported]
    assert checked and not any(each.path for each in checked), "The exporter has said all of this already."
