"""A .blend with every setting in use, and what is expected of it.

`python -m support.settings_file`, run in tests/ with the oldest Blender, saves one for a new data version.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from .loading import ROOT, load_package

DATA = ROOT / "tests/data"
EXPORTS = [("mob", "bedrock"), ("mob", "geckolib"), ("hat", "bedrock"), ("lamp", "bedrock")]
EXPORTS += [("pet", "bedrock"), ("fighter", "epicfight"), ("dancer", "tiedup"), ("brute", "epicfight")]


def stored_values():
    """By owner. Blocks that are pointed to go by name."""
    import bpy

    from blockrig.scene.settings import snapshots, versions

    owners = {f"{type(each).__name__} {each.name}": each for each in versions.data_blocks()}
    owners |= {f"Bone {each.name} {bone.name}": bone for each in bpy.data.armatures for bone in each.bones}
    values = {name: snapshots.values_of(each.blockrig) for name, each in owners.items()}
    values |= {name: _graph_values(part) for name, part in graph_parts().items()}
    return json.loads(json.dumps({name: each for name, each in values.items() if each}, default=_as_text))


def _as_text(value):
    return sorted(value) if isinstance(value, set) else value.name


def graph_parts():
    """The states of every graph and their transitions, by name."""
    import bpy

    nodes = {f"State {tree.name} {node.label}": node for tree in bpy.data.node_groups for node in tree.nodes}
    return nodes | {f"{name} {n}": each for name, node in nodes.items() for n, each in enumerate(node.outputs)}


def _graph_values(part):
    from blockrig.scene.settings import snapshots

    values = {each.identifier: getattr(part, each.identifier) for each in part.bl_rna.properties if each.is_runtime}
    for name, value in values.items():
        if hasattr(value, "add"):
            values[name] = [snapshots.values_of(each) for each in value]
    return values | {"leads to": [link.to_node.label for link in getattr(part, "links", ())]}


def exported():
    """Each JSON file without its keys and vertices, which the replay checks and a better fitter may change."""
    import bpy

    from blockrig import api

    files = {}
    for name, to in EXPORTS:
        if name not in bpy.data.objects:
            continue
        with tempfile.TemporaryDirectory() as folder:
            api.export(name, to, out=Path(folder, "pack"))
            for path in sorted(path for path in Path(folder).rglob("*") if path.is_file()):
                content = _outline(json.loads(path.read_bytes())) if path.suffix == ".json" else None
                files[f"{name} {to} {path.relative_to(folder).as_posix()}"] = content
    return files


def _outline(value, key=""):
    is_keys = key in ("rotation", "position", "scale") and isinstance(value, dict)
    if is_keys or (key in ("array", "time", "transform", "uuid") and isinstance(value, list | str)):
        return "..."
    if isinstance(value, dict):
        return {name: _outline(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_outline(each) for each in value]
    return round(value, 3) if isinstance(value, float) else value


def _fill(group, **values):
    for name, value in values.items():
        if isinstance(value, dict):
            _fill(getattr(group, name), **value)
        elif isinstance(value, list):
            for item in value:
                _fill(getattr(group, name).add(), **item)
        else:
            setattr(group, name, value)


def _clip(armature, title, bone, **values):
    from . import scenes

    scenes.key(armature.pose.bones[bone], "location", {0: (0, 0, 0), 10: (0, 0.25, 0), 20: (0, 0, 0)})
    action = scenes.name_action(armature, title, keep_active=False)
    for marker, frame in zip("abcdef", range(2, 20, 3), strict=True):
        action.pose_markers.new(marker).frame = frame
    _fill(action.blockrig, **values)
    armature.animation_data.nla_tracks.new().strips.new(title, 0, action).mute = True
    return action


def _bedrock():
    import bpy

    from . import scenes

    mob, baby, hat, lamp = (scenes.rig(name=name) for name in ("mob", "baby", "hat", "lamp"))
    cubes = [scenes.to_bone(scenes.box(f"{each.name}_cube"), each) for each in (mob, baby, hat, lamp)]
    sound = {"marker": "a", "effect": "bark", "effect_id": "mob.wolf.bark", "offset": 0.5, "foreign": '{"own": 1}'}
    smoke = {"kind": "PARTICLE", "marker": "b", "effect": "puff", "effect_id": "minecraft:basic_smoke_particle"}
    smoke |= {"locator": "nose", "script": "v.size = 2;", "bind_to_actor": False}
    _clip(
        mob, "hop", "body", name="leap", loop="HOLD", tolerance=0.25, condition="q.is_jumping",
        foreign='{"file": {"a": 1}}', override_previous_animation=True,
        anim_time_update="q.anim_time + q.delta_time", blend_weight="0.5",
        start_delay="1", loop_delay="2", relative_to_entity=[{"name": "body"}], events=[sound, smoke],
    )  # fmt: skip
    _clip(mob, "draft", "body", export=False, written_for="GECKOLIB")
    wag = {"bone": "body", "channel": "position", "x": "math.sin(q.life_time)", "y": "1", "z": "v.reach"}
    _clip(
        mob, "wag", "body", identifier="animation.dog.wag", endless=True, expressions=[wag | {"imported": "[0, 0, 0]"}]
    )
    sys.modules["blockrig"].api.preview_molang(mob, "wag")
    _clip(hat, "tip", "body", single_pose=True, view="THIRD")
    rest = _clip(baby, "crouch", "body")
    mob.animation_data.nla_tracks[0].strips[0].mute = False
    _fill(
        mob.data.blockrig, name="dog", namespace="pets", texture_size=(64, 32), ignore_transform=True,
        active_action=1, scene_clips=[{"name": "all", "frame_range": "NLA"}], active_scene_clip=1, target="geckolib",
        folder="//pack", wide_rotations="error",
        identifier="geometry.good_dog", molang_inputs=[{"name": "variable.reach", "value": "2"}],
        molang_script="v.size = 1;", foreign='{"description": {"own": 1}}', pack="entity", game_id="pets:dog",
        display_name="Good Dog", material="entity_alphablend", behavior_pack=True, archive=True, uses_equipment=True,
        enable_attachables=False, hide_armor=True, held_item_ignores_lighting=True, geckolib_5=True,
        default_folders=True,
    )  # fmt: skip
    _fill(baby.data.blockrig, variant_of=mob, variant_condition="q.is_baby", rest_action=rest, world_origin=True)
    borrowed = _clip(mob, "sniff", "body", export=False, clip_mark="dog")
    _fill(mob.data.blockrig, clip_mark="dog", came_with_clips=True)
    _fill(baby.data.blockrig, shared_clips=[{"name": "snuffle", "action": borrowed}])
    imported = '{"format_version": "1.10.0", "minecraft:attachable": {"description": {"identifier": "pets:hat"}}}'
    _fill(hat.data.blockrig, pack="armor", armor_slot="helmet", as_modelled=True, is_from_mcblend=True)
    _fill(hat.data.blockrig, game_id="pets:hat", imported_entity=imported, export_on_save=True)
    hat_texture = {"name": "textures/hat", "image": bpy.data.images.new("hat", 1, 1), "suffix": ".png"}
    hat_texture |= {"file_digest": "0", "paint_digest": "0"}
    _fill(lamp.data.blockrig, imported_parts='{"geometry": "geometry.lamp"}', imported_textures=[hat_texture])
    shown = {"context": "ground", "translation": (1, 2, 3), "rotation": (0, 45, 0), "scale": (0.5, 0.5, 0.5)}
    shown |= {"rotation_pivot": (0, 1, 0), "scale_pivot": (1, 0, 0), "fit_to_frame": False}
    _fill(lamp.data.blockrig, pack="block", displays=[shown])
    _fill(hat.data.bones["body"].blockrig, binding="head", material="armor_enchanted", keep_rotation=True)
    _fill(mob.data.bones["body"].blockrig, rest_rotation=(10, 0, 0), always_export=True, foreign='{"own": 1}')
    _fill(cubes[0].blockrig, inflate=0.5, negative_size=(True, False, False), foreign='{"own": 1}')
    _fill(cubes[2].blockrig, poly_mesh=True, has_twin=True, awaits_unwrap=True, paint_recipe='{"style": "NOISE"}')
    _fill(scenes.to_bone(scenes.link("snout"), mob).blockrig, locator_name="nose", ignore_inherited_scale=True)
    standing = (0, 0.5, 0, 0, 1, 0, 0, 2, 2, 2)
    _fill(lamp.data.bones["body"].blockrig, opening_pose=standing)
    _fill(scenes.to_bone(scenes.box("shade"), lamp).blockrig, only_for_show=True, opening_pose=standing)
    collections = {name: bpy.data.collections.new(name) for name in ("layers", "hidden_parts")}
    _fill(lamp.data.blockrig, is_in_opening_pose=True, **collections)
    _fill(scenes.link("stand_in").blockrig, previewed=bpy.data.objects["hat"])


def _mob():
    import bpy

    from . import scenes

    pet = scenes.rig(name="pet")
    scenes.to_bone(scenes.box("pet_cube"), pet).blockrig.armor_piece = "boots"
    pet.data.bones["body"].blockrig.is_head = True
    trot = _clip(pet, "trot", "body", role="WALK", stride=1.5, retargeted_keys="0", swayed_keys="0")
    pairs = [{"name": "hips", "source": "body", "target": "body"}]
    _fill(pet.data.blockrig.retargeting, source=bpy.data.objects["mob"], in_place=True, pairs=pairs, active_pair=1)
    _fill(bpy.data.objects["pet_cube"].blockrig, is_cubified=True, is_from_cubify=True)
    drop = {"item": "minecraft:leather", "fewest": 0, "most": 2}
    _fill(
        pet.data.blockrig, pack="entity", behavior_pack=True, creator="acme_farm", head_look="ON", look_sideways=30,
        look_up_down=20, preset="PET", moves_by="FLY", health=8, speed=0.5, damage=2, tamed_with="minecraft:apple",
        drops=[drop], collision_size=(0.5, 0.75), spawns=True, biome="forest", spawn_weight=4, herd_size=2,
    )  # fmt: skip
    hold = {"location": (0, 0.25, 0), "rotation": (0.5, 0, 0), "scale": 2}
    _fill(bpy.data.objects["hat"].data.blockrig, held_as="TOOL", third_person=hold, first_person=hold)
    _fill(bpy.data.objects["hat"].data.blockrig, weapon_damage=9, durability=30, protection=20)
    bpy.data.objects["lamp"].data.blockrig.faces_player = True

    outer, inner = (bpy.data.node_groups.new(name, "BlockrigStateGraph") for name in ("moods", "gaits"))
    calm, wild, going = (tree.nodes.new("BlockrigStateNode") for tree in (outer, outer, inner))
    _fill(calm, label="calm", is_initial=True, fade=0.5, fades_the_short_way=True, imported='{"own": 1}')
    _fill(calm, scripts=[{"when": "EXIT", "molang": "v.is_wild = 1;"}])
    _fill(calm, effects=[{"effect": "bark", "effect_id": "mob.wolf.bark"}])
    _fill(wild, label="wild", played=[{"short_name": "trot"}])
    _fill(going, label="going", is_initial=True)
    _fill(calm.played[0], is_graph=True, graph=inner)
    _fill(going.played[0], action=trot, weight="0.5", takes_over=True)
    terms = [{"kind": "MOLANG", "molang": "q.is_on_fire", "is_negated": True}, {"kind": "LASTED", "seconds": 2}]
    _fill(outer.links.new(calm.outputs[0], wild.inputs[0]).from_socket, terms=terms, missing_target="gone")
    _fill(outer.links.new(wild.outputs[0], calm.inputs[0]).from_socket, terms=[{"kind": "MOVING"}])
    uses = [{"name": "moods", "tree": outer, "identifier": "controller.animation.old.moods"}]
    uses += [{"name": "gaits", "tree": inner, "runs_by_itself": False}]
    _fill(pet.data.blockrig, state_graphs=uses, active_graph=1, plays_roles=False)


def _epic_fight():
    import bpy

    from blockrig.scene.epicfight import biped

    from . import scenes

    fighter, dancer = biped.add_armature(with_coord=True), biped.add_armature(with_coord=True)
    fighter.name, dancer.name = "fighter", "dancer"
    look = {"texture_path": "moves:textures/skin.png", "transparent": True, "color": (1, 0.5, 0.5)}
    _fill(scenes.to_bone(scenes.box("glove"), fighter, "Hand_R").blockrig, look=look)
    _fill(scenes.to_bone(scenes.box("guide"), fighter, "Head").blockrig, preview_only=True, held_copy_of=fighter)
    cape = scenes.primitive("grid", x_subdivisions=2, y_subdivisions=2)
    cape.name, cape.blockrig.look.texture_path = "cape", "moves:textures/cape.png"
    cape.vertex_groups.new(name="top").add([0, 1, 2], 1, "REPLACE")
    cloth = {"pin_group": "top", "item": "bell", "joint": "Chest", "collider": "BIPED_SLIM", "softness": 0.5}
    _fill(
        scenes.to_bone(cape, dancer, "Chest").blockrig,
        cloth=cloth | {"particle_mass": 0.2, "self_collision": 0.1, "gravity": 1},
    )

    phase = dict(zip(("start", "antic", "pre_delay", "contact", "recovery", "end"), "abcdef", strict=True))
    box = {"box_size": (1, 1, 1), "box_center": (0, 1, 0), "box_count": 2}
    trail = {
        "marker": "b",
        "end_marker": "d",
        "joint": "Tool_L",
        "hand": "OFF_HAND",
        "own_look": True,
        "color": (1, 0, 0),
    }
    trail |= {"begin_pos": (0, 0, 1), "end_pos": (0, 0, 2), "lifetime": 5, "interpolations": 6, "fade_time": 0.5}
    trail |= {"texture_path": "moves:textures/trail.png", "particle_type": "epicfight:swing_trail"}
    layer = {
        "layer": "COMPOSITE_LAYER",
        "priority": "HIGH",
        "masks": [{"motion": "WALK", "mask": "grip"}],
        "trails": [trail],
    }
    view = {"action": _clip(fighter, "eyes", "Arm_R"), "camera": scenes.link("camera", bpy.data.cameras.new("camera"))}
    view |= {"root": "world", "visible_parts": "rightArm", "limit_view": True, "pitch_range": (-45, 45)}
    _clip(
        fighter, "slash", "Arm_R", clip_class="ATTACK", transition=0.25, layer=layer,
        phases=[phase | box | {"hand": "OFF_HAND", "joint": "Tool_L"}], property_values=[{"key": "reach", "number": 2}],
        first_person=view | {"yaw_range": (-30, 30), "sync_frame": True},
    )  # fmt: skip
    _clip(
        fighter,
        "jab",
        "Arm_L",
        clip_class="ATTACK",
        phases=[{"pre_delay": "a", "contact": "c", "collider": "epicfight:fist"}],
    )
    types, rig = "yesman.epicfight.api.animation.types", "epicfight:entity/biped#yesman.epicfight.api.model.Armature"
    _clip(
        fighter,
        "kept",
        "Head",
        clip_class="IMPORTED",
        imported_command=f"(0.1#F,moves:kept#java.lang.String,{rig})#{types}.DodgeAnimation",
    )
    mask = {"name": "grip", "joints": [{"name": "Arm_R", "keep_child_locrot": True}]}
    _fill(
        fighter.data.blockrig,
        target="epicfight",
        namespace="moves",
        java_pack="both",
        clip_format="matrix",
        look=look,
        joint_masks=[mask],
    )

    sound = {
        "when": "WINDOW",
        "marker": "a",
        "end_marker": "c",
        "side": "CLIENT",
        "game_id": "minecraft:block.bell.use",
    }
    smoke = {"marker": "b", "action": "spawn_particle", "game_id": "minecraft:smoke", "at": "Head", "count": 3}
    effect = {
        "marker": "c",
        "action": "apply_effect",
        "game_id": "minecraft:speed",
        "duration_ticks": 40,
        "amplifier": 1,
    }
    triggers = [
        sound | {"volume": 0.5, "pitch": 2, "category": "player"},
        smoke | {"speed": 0.5, "offset": (0, 1, 0)},
        effect | {"ambient": True, "show_particles": False, "show_icon": False},
        {"marker": "d", "action": "damage_entity", "amount": 2, "source": "MAGIC"},
    ]
    _clip(
        dancer, "ring", "Arm_R", loop="LOOP", overlay=True, properties_json='{"own": 1}', play_speed=1.5,
        loop_start="a", loop_end="e", triggers=triggers,
        property_values=[{"key": "fixed_head_rotation", "flag": False}],
        nudges=[{"kind": "translation", "joint": "Head", "amount": (0, 0.5, 0)}],
        bindings=[{"role": "OVERLAY", "motion": "twirl", "item": "bell", "joints": [{"name": "Arm_R"}]}],
    )  # fmt: skip
    _clip(dancer, "bow", "Chest", clip_class="ACTION", input_lock=0.5)
    item = {"name": "bell", "type": "moves:trinket", "display_name": "Bell", "model": "moves:models/gltf/bell.glb"}
    _fill(
        dancer.data.blockrig, target="tiedup", namespace="moves",
        tiedup_items=[item | {"regions": "ARMS", "pose_priority": 5}],
        living_motions=[{"name": "twirl", "description": "A turn", "category": "dance"}],
    )  # fmt: skip


def _combat():
    import bpy

    from blockrig.scene.epicfight import biped, weapon

    from . import scenes

    brute = biped.add_armature(with_coord=False)
    brute.name = "brute"
    scenes.to_bone(scenes.box("visor"), brute, "Head").blockrig.worn_as = "minecraft:golden_helmet"
    scenes.to_bone(scenes.box("cuirass"), brute, "Chest")
    half = {"layer": "COMPOSITE_LAYER", "priority": "HIGH", "masks": [{"motion": "ALL", "mask": "none"}]}
    smash = _clip(
        brute, "smash", "Arm_R", phases=[{"pre_delay": "a", "contact": "c"}],
        layer={"is_multilayer": True, "composite": half},
        marker_times=[{"name": "a", "frame": 2, "offset": 0.25, "is_late": True}],
    )  # fmt: skip
    own, other, numbers = {"action": smash}, {"identifier": "epicfight:biped/living/idle"}, {"impact": 2}
    numbers |= {"max_strikes": 3, "armor_negation": 10, "imported": "{}"}
    item = {"name": "minecraft:iron_axe", "damage_bonus": 1, "speed_bonus": -1, "color": (1, 0, 0)} | numbers
    moves = {"name": "maul", "category": "axe", "style": "two_hand", "combo": [own], "dash": own, "air": own}
    moves |= dict.fromkeys(("idle", "walk", "run", "block"), other) | {"weapons": [item], "imported": "{}"}
    moves |= {"swing_sound": "moves:whoosh", "hit_sound": "moves:thud", "hit_particle": "epicfight:hit_blunt"}
    moves |= {"box_center": (0, 0, -1), "box_size": (0.5, 0.5, 0.5), "box_count": 2, "trail_lifetime": 6}
    moves |= {"trail_start": (0, 0, -0.5), "trail_end": (0, 0, -1.5)}
    attack = {"clips": [own], "nearest": 1, "farthest": 3, "weight": 30, "cooldown": 20, "weapons": "axe"}
    mob = {"name": "minecraft:husk", "humanoid": "YES", "renderer": "minecraft:skeleton", "faction": "undead"}
    mob |= {"chasing_speed": 1.5, "scale": 2, "model": "epicfight:entity/biped", "armature": "epicfight:entity/biped"}
    mob |= dict.fromkeys(("idle", "walk", "chase", "fall", "death", "mount"), other) | numbers
    mob |= dict.fromkeys(("stun_short", "stun_long", "stun_knockdown", "stun_fall"), other)
    mob |= {"goes_by_roles": False, "attacks": [attack | {"style": "two_hand", "imported": "{}"}]}
    _fill(
        brute.data.blockrig, target="epicfight", namespace="moves", mesh_id="other:entity/brute", dummy_distance=3,
        move_sets=[moves, {"name": "epicfight:dagger", "is_elsewhere": True}], active_move_set=1,
        mob_patches=[mob], active_mob_patch=1, worn_as="minecraft:iron", is_armor_set=True,
    )  # fmt: skip
    weapon.fit(brute.data.blockrig.move_sets[0], brute)
    dancer = bpy.data.objects["dancer"].data.blockrig
    for entry in (*bpy.data.objects["fighter"].data.blockrig.joint_masks, *dancer.tiedup_items, *dancer.living_motions):
        entry.imported = "{}"


def _blockbench():
    import bpy

    from blockrig import api

    from . import projects

    swing = projects.clip("swing", 1, {"bell": projects.keys("rotation", {0: (0, 0, 0), 1: (20, 0, 0)})})
    bell = projects.group("bell", (0, 8, 0), projects.cube("bell_cube"))
    content = projects.project(bell, textures=[projects.texture("brass", (4, 4), (64, 64))], clips=[swing])
    with tempfile.TemporaryDirectory() as folder:
        api.import_files(projects.saved(content, Path(folder, "bell.bbmodel")))
    stored = bpy.data.objects["bell"].data.blockrig
    _fill(stored, project_format="bedrock", project_reader="figura", project_molang=True, project_path="bell.bbmodel")


def _java():
    import bpy

    from . import scenes

    vase = scenes.rig(name="vase")
    pot = scenes.to_bone(scenes.box("vase_cube"), vase)
    _fill(pot.blockrig, shade=False, light_emission=3, tint_index=0, was_hidden=True)
    pot.blockrig.tinted_sides = {"up"}
    image, hold = bpy.data.images["brass"], {"scale": 0.5}
    _fill(
        vase.data.blockrig, game_version="1.21.4", resource_pack="block", replaces="loom", facing="FOUR",
        particle_image=image, java_textures=[{"image": image, "frame_time": 0, "interpolate": True}],
        in_inventory=hold, in_frame=hold, on_head=hold, on_ground=hold, on_shelf=hold,
    )  # fmt: skip
    bell = bpy.data.objects["bell"].data.blockrig
    _fill(
        bell,
        java_model="{}",
        java_textures=[{"imported": "{}"}],
        emote_author="Kim",
        emote_bends=True,
        emote_icons=True,
    )
    texts = {"emote_title": "Swing", "emote_author": "Kai", "emote_description": "To and fro", "emote_file": "{}"}
    _fill(bpy.data.actions["swing"].blockrig, blend_in=2, blend_out=5, loop_from=4, **texts)


def _save():
    import bpy

    from blockrig.scene.settings import versions

    from . import scenes

    scenes.reset()
    _bedrock()
    _mob()
    _epic_fight()
    _combat()
    _blockbench()
    _java()
    exports, path = exported(), DATA / f"settings-{versions.current_version()}.blend"
    bpy.context.preferences.filepaths.save_version = 0
    # From a neutral folder, since a .blend remembers where it was saved.
    neutral = Path(tempfile.gettempdir(), path.name)
    bpy.ops.wm.save_as_mainfile(filepath=str(neutral), compress=True)
    shutil.move(neutral, path)
    rows = [("values", stored_values()), ("exports", exports)]
    lines = (f"{json.dumps([kind, name, each])}\n" for kind, named in rows for name, each in named.items())
    path.with_suffix(".jsonl").write_text("".join(lines))


def expected(blend, kind):
    rows = map(json.loads, blend.with_suffix(".jsonl").read_text().splitlines())
    return {name: each for own, name, each in rows if own == kind}


if __name__ == "__main__":
    load_package().register()
    _save()
    os._exit(0)
