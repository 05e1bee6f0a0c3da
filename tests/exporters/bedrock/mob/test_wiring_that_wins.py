"""The roles leave alone what a hand edit, or an imported entity, says about a clip."""

import bpy
import pytest

from blockrig import api
from support import files, scenes
from support.exports import read_json
from support.mobs import Run, add_clip, biped
from support.packs import Pack, edit

ENTITY = "entity/mob.entity.json"
FLAT = [{"idle": "!(query.modified_move_speed > 0.01)"}, {"walk": "query.modified_move_speed > 0.01"}]


def description_in(document):
    return document["minecraft:client_entity"]["description"]


def as_the_first_release_wired_it(folder):
    """That release had conditions in "animate", and no controller."""

    def flatten(document):
        description = description_in(document)
        description["animations"] = {name: f"animation.mob.{name}" for name in ("attack", "idle", "walk")}
        description["scripts"] = {"animate": FLAT}

    def forget(record):
        flatten(record["mob"][ENTITY])
        record["mob"] = {name: note for name, note in record["mob"].items() if not name.startswith("animation")}

    edit(folder / ENTITY, flatten)
    edit(folder / ".blockrig", forget)
    for path in (*folder.glob("animation_controllers/*"), *folder.glob("animations/*.generated.*")):
        path.unlink()


@pytest.fixture
def mob(tmp_path):
    armature = biped("idle", "walk", "attack")
    api.export(armature, out=tmp_path, pack="entity")
    return armature


def twice(mob, folder):
    pack = Pack(folder, mob, pack="entity")
    assert not Pack(folder, mob, pack="entity").report.written
    return pack


def test_an_older_pack_without_edits_gets_the_roles(mob, tmp_path):
    fresh = read_json(tmp_path / ENTITY)
    as_the_first_release_wired_it(tmp_path)
    assert not twice(mob, tmp_path).warnings and read_json(tmp_path / ENTITY) == fresh


def test_an_edited_condition_of_an_older_pack_stays_and_the_clip_plays_only_by_it(mob, tmp_path):
    as_the_first_release_wired_it(tmp_path)
    edit(tmp_path / ENTITY, lambda each: description_in(each)["scripts"]["animate"][1].update(walk="q.is_angry"))
    assert "anim_time_update" not in twice(mob, tmp_path).clips["walk"]
    assert (
        Run(tmp_path, "walk").clips_at(1) == {"idle"}
        and Run(tmp_path, is_angry=1).at(1)["clips"]["animation.mob.walk"] == 1
    )
    assert Run(tmp_path, is_angry=1).clips_at(1) == {"walk"} and Run(tmp_path, "attack").starts("attack")


def test_a_controller_of_the_users_own_keeps_its_clips(mob, tmp_path):
    states = {"default": {"transitions": [{"hit": "q.is_on_fire"}]}, "hit": {"animations": ["attack"]}}
    controllers = {"controller.animation.mine": {"states": states}}
    files.write(
        tmp_path / "animation_controllers/mine.json", {"format_version": "1.10.0", "animation_controllers": controllers}
    )

    def by_hand(document):
        description_in(document)["animations"]["mine"] = "controller.animation.mine"
        description_in(document)["scripts"]["animate"].append("mine")

    edit(tmp_path / ENTITY, by_hand)
    twice(mob, tmp_path)
    assert not Run(tmp_path, "attack").starts("attack") and Run(tmp_path, "walk").clips_at(1) == {"walk"}
    assert Run(tmp_path, is_on_fire=1).at(0.5)["clips"]["animation.mob.attack"] == 1


def test_an_edit_inside_the_controller_and_a_deleted_controller_stay(mob, tmp_path):
    path = tmp_path / "animation_controllers/mob.animation_controllers.json"
    move = "controller.animation.mob.move"
    edit(path, lambda each: each["animation_controllers"][move]["states"]["walk"].update(blend_transition=1))
    edit(tmp_path / ENTITY, lambda each: description_in(each)["scripts"]["animate"].remove("act_states"))
    add_clip(mob, "sit")
    twice(mob, tmp_path)
    assert read_json(path)["animation_controllers"][move]["states"]["walk"]["blend_transition"] == 1
    assert Run(tmp_path, is_sitting=1).clips_at(1) == {"sit"} and not Run(tmp_path, "attack").starts("attack")


def test_a_pack_that_has_lost_its_record_is_not_taken_for_a_hand_edit(mob, tmp_path):
    (tmp_path / ".blockrig").unlink()
    assert [path.name for path in api.export(mob, out=tmp_path, pack="entity").written] == [".blockrig"]


def test_an_imported_mob_keeps_its_wiring_and_a_new_clip_gets_its_role(mob, tmp_path):
    before = Run(tmp_path, "tour", seconds=None).frames
    scenes.reset()
    api.import_files([tmp_path])
    (armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    assert {path.name for path in api.export(armature, out=tmp_path, pack="entity").written} <= {".blockrig"}
    for bone in armature.pose.bones:
        bone.rotation_mode = "XYZ"
    add_clip(armature, "hurt", {"head": {0: 0, 3: -30, 6: 0}})
    api.export(armature, out=tmp_path, pack="entity", actions=["hurt"])
    assert Run(tmp_path, "hurt").starts("hurt") == [(0.5, "hurt"), (2.5, "hurt")]
    after = Run(tmp_path, "tour", seconds=15).frames
    assert [frame["clips"] for frame in after] == [frame["clips"] for frame in before[: len(after)]]
