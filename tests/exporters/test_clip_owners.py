"""Which model or variant an action is exported with."""

import json

import bpy
import pytest

from blockrig import api
from support import drawing, scenes
from support.clips import THERE_AND_BACK, clip, needs_slots, stash
from support.exports import Export
from support.scenes import limb, turn


def imported(folder, name, clips):
    cube = {"origin": [0, 0, 0], "size": [4, 4, 4], "uv": [0, 0]}
    description = {"identifier": f"geometry.{name}", "texture_width": 16, "texture_height": 16}
    geometry = {"description": description, "bones": [{"name": "body", "pivot": [0, 0, 0], "cubes": [cube]}]}
    track = {"animation_length": 1, "bones": {"body": {"rotation": {"0": [0, 0, 0], "1": [30, 0, 0]}}}}
    files = {
        folder / f"{name}.geo.json": {"format_version": "1.12.0", "minecraft:geometry": [geometry]},
        folder / f"{name}.animation.json": {"format_version": "1.8.0", "animations": dict.fromkeys(clips, track)},
    }
    for path, content in files.items():
        path.write_text(json.dumps(content))
    api.import_files(list(files))
    return bpy.data.objects[name]


def exported_ids(armature):
    """Also checks that the Clips panel lists the same actions."""
    scenes.select(armature)
    report = Export(armature).report
    listed = {row[1] for row in drawing.sidebar()["clips"] if isinstance(row, tuple)}
    assert listed == {result.name for result in report.clips}
    return {result.identifier for result in report.clips}


WOLF = {"animation.wolf.walk", "animation.wolf.howl"}
CAT = {"animation.cat.walk", "animation.quadruped.purr", "animation.quadruped.stretch"}


def test_imported_clips_stay_with_their_model_until_they_are_shared(tmp_path):
    wolf, cat = imported(tmp_path, "wolf", sorted(WOLF)), imported(tmp_path, "cat", sorted(CAT))
    assert (exported_ids(wolf), exported_ids(cat)) == (WOLF, CAT)
    cat.name, cat.animation_data.action = "tiger", None
    assert exported_ids(wolf) == WOLF
    assert {row[1] for row in drawing.sidebar()["other_clips"] if isinstance(row, tuple)} == CAT

    bpy.ops.blockrig.share_clip(action="animation.cat.walk")
    bpy.ops.blockrig.play_clip(action="animation.cat.walk")
    assert (exported_ids(cat), exported_ids(wolf)) == (CAT, WOLF | {"animation.wolf.walk_2"})
    bpy.ops.blockrig.share_clip()
    assert len(exported_ids(wolf)) == 5
    bpy.ops.blockrig.share_clip(share=False)
    assert exported_ids(wolf) == WOLF
    with pytest.raises(RuntimeError, match="not among"):
        bpy.ops.blockrig.share_clip(action="typo")

    bpy.data.objects.remove(cat)
    assert exported_ids(wolf) == WOLF
    # A rig that the user builds in the cat's place takes over its clips.
    assert exported_ids(limb()) == CAT


def test_looking_at_another_clip_keeps_one_that_was_only_assigned(tmp_path):
    wolf, _ = imported(tmp_path, "wolf", sorted(WOLF)), imported(tmp_path, "cat", sorted(CAT))
    scenes.play(wolf, bpy.data.actions["animation.cat.walk"])
    before = exported_ids(wolf)
    bpy.ops.blockrig.play_clip(action="animation.wolf.howl")
    assert exported_ids(wolf) == before == WOLF | {"animation.cat.walk"}


def test_a_variant_plays_the_clips_of_its_main_model_unless_it_came_with_its_own(tmp_path):
    wolf, cat = imported(tmp_path, "wolf", sorted(WOLF)), imported(tmp_path, "cat", sorted(CAT))
    wolf.animation_data.action = None
    cub = limb(name="cub")
    for variant in (cub, cat):
        variant.data.blockrig.variant_of = wolf
    assert (exported_ids(cub), exported_ids(cat)) == (WOLF, CAT)


def ids_of_both(main):
    return {result.identifier for result in api.check(main, pack="entity", namespace="zoo").clips}


def with_variant(main):
    cub = limb(name="cub")
    cub.data.blockrig.variant_of, cub.data.blockrig.variant_condition = main, "q.is_baby"
    return cub


@pytest.mark.parametrize("has_its_own", [False, True])
def test_a_variant_gets_the_same_clips_whichever_its_main_model_played_last(has_its_own):
    mob = limb()
    actions = [clip(mob, "nod"), clip(mob, "bow")]
    cub = with_variant(mob)
    expected = {f"animation.{model}.{name}" for model in ("mob", "cub") for name in ("nod", "bow")}
    if has_its_own:
        clip(cub, "hop")
        expected.add("animation.cub.hop")
    for action in actions:
        scenes.play(mob, action)
        assert ids_of_both(mob) == expected


def test_a_model_and_its_variant_that_each_use_all_their_clips_keep_them_apart():
    mob = limb()
    clip(mob, "nod")
    stash(mob, "nod")
    clip(mob, "bow")
    clip(with_variant(mob), "hop")
    assert ids_of_both(mob) == {"animation.mob.nod", "animation.mob.bow", "animation.cub.hop"}


def test_showing_a_clip_on_a_variant_does_not_take_it_from_the_main_model():
    mob = limb()
    clip(mob, "nod")
    clip(mob, "bow")
    bpy.context.view_layer.objects.active = cub = with_variant(mob)
    before = ids_of_both(mob)
    bpy.ops.blockrig.play_clip(action="nod")
    assert cub.animation_data.action.name == "nod" and ids_of_both(mob) == before and len(before) == 4


def test_a_finding_about_the_clip_of_a_variant_names_the_variant():
    mob = limb()
    clip(mob, "nod")
    turn(mob, "arm", THERE_AND_BACK)
    clip(mob, "bow")
    cub = with_variant(mob)
    cub.data.bones["arm"].name = "paw"
    (finding,) = [each for each in api.check(mob, pack="entity", namespace="zoo").findings if each.code == "dead-keys"]
    assert finding.object == "cub" and 'variant "cub"' in finding.message and finding.full_message == finding.message


def test_an_unused_action_goes_to_the_model_that_has_its_bones_or_its_name():
    mob, other = (
        limb(),
        scenes.rig({"body": (None, (0, 0, 0), (0, 0, 1)), "tail": ("body", (0, 0, 1), (0, 1, 1))}, "cat"),
    )
    clip(mob, "nod")
    clip(other, "animation.cat.bow")
    clip(other, "wag")
    turn(other, "tail", THERE_AND_BACK)
    clip(other, "stretch")
    assert exported_ids(mob) == {"animation.mob.nod"}


@needs_slots
def test_an_unused_action_goes_to_the_model_that_its_slot_is_for():
    mob, other = limb(), limb(name="other")
    for armature, names in ((mob, ("nod", "bow")), (other, ("wag", "sniff"))):
        for name in names:
            clip(armature, name)
    other.name = "renamed"
    assert exported_ids(mob) == {"animation.mob.nod", "animation.mob.bow"}
    assert exported_ids(other) == {"animation.renamed.wag", "animation.renamed.sniff"}
