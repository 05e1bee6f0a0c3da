"""An Epic Fight pack and a TiedUp pack as somebody would write them by hand."""

import json
import math
import zipfile

API = "yesman.epicfight.api"
CLIPS = "assets/demo/animmodels/animations"
TYPE = "data/demo/capabilities/weapons/types/cleaver.json"
WEAPON = "data/minecraft/capabilities/weapons/iron_axe.json"
SKIN = "assets/minecraft/item_skins/iron_axe.json"
MOB = "data/minecraft/epicfight_mobpatch/husk.json"
MASK = "assets/demo/animmodels/joint_mask/extra/grip.json"
CUT, CUT_LAYER, CUT_VIEW = (f"{CLIPS}/biped/sword/{folder}cut.json" for folder in ("", "data/", "pov/"))
HOLD_LAYER = f"{CLIPS}/biped/sword/data/idle.json"
ITEM = "data/demo/tiedup_items/bell.json"
RING = f"{CLIPS}/ring.json"


def turned(degrees):
    half = math.radians(degrees) / 2
    return {"loc": [0, 0, 0], "rot": [round(math.cos(half), 5), round(math.sin(half), 5), 0, 0], "sca": [1, 1, 1]}


def clip(command=None, joint="Arm_R", degrees=(0, 120), seconds=1.0, **fields):
    times = [seconds * index / (len(degrees) - 1) for index in range(len(degrees))]
    tracks = [{"name": joint, "time": times, "transform": list(map(turned, degrees))}]
    constructor = {"constructor": {"invocation_command": command}} if command else {}
    return constructor | {"format": "ATTRIBUTES", "animation": tracks} | fields


def attack(name, java_class="BasicAttackAnimation", hit=(0.31, 0.52), hand="MAIN_HAND", collider="null"):
    times = ",".join(f"{time}#F" for time in (0.0, 0.2, *hit, 0.7, 1.0))
    phase = (
        f"({times},{hand}#net.minecraft.world.InteractionHand,epicfight:entity/biped.Tool_R#{API}.animation.Joint,"
        f"{collider}#{API}.collider.Collider)"
    )
    return (
        f"(0.1#F,demo:{name}#java.lang.String,epicfight:entity/biped#{API}.model.Armature,"
        f"[{phase}]#{API}.animation.types.AttackAnimation$Phase)#{API}.animation.types.{java_class}"
    )


def static(name):
    return (
        f"(0.15#F,true#Z,demo:{name}#java.lang.String,epicfight:entity/biped#{API}.model.Armature)"
        f"#{API}.animation.types.StaticAnimation"
    )


def sword_pack():
    cut, dash, air, hold = (f"demo:biped/sword/{name}" for name in ("cut", "dash", "air", "idle"))
    half = {"layer": "COMPOSITE_LAYER", "priority": "MIDDLE", "masks": [{"livingmotion": "ALL", "type": "demo:grip"}]}
    trail = {"start_time": 0.27, "end_time": 0.6, "joint": "Tool_R", "item_skin_hand": "main_hand", "own": 1}
    near = {"predicate": "within_distance", "min": 0.0, "max": 2.0}
    step = {"conditions": [near, {"predicate": "random_chance", "chance": 0.5}], "animation": cut}
    series = {"weight": 30.0, "canBeInterrupted": True, "looping": False, "behaviors": [step]}
    return {
        "pack.mcmeta": {"pack": {"pack_format": 15, "description": "A cleaver"}},
        CUT: clip(attack("biped/sword/cut", collider="epicfight:sword"), properties={"reach": 0.5}),
        CUT_LAYER: {"layer": "BASE_LAYER", "priority": "HIGHEST", "trail_effects": [trail]},
        CUT_VIEW: clip(degrees=(10, 50)) | {"visibilities": {"others": False, "rightArm": True}},
        f"{CLIPS}/biped/sword/dash.json": clip(attack("biped/sword/dash", "DashAttackAnimation")),
        f"{CLIPS}/biped/sword/air.json": clip(attack("biped/sword/air", "AirSlashAnimation")),
        f"{CLIPS}/biped/sword/idle.json": clip(static("biped/sword/idle"), degrees=(10, 20, 10)),
        f"{CLIPS}/biped/spear/idle.json": clip(static("biped/spear/idle"), degrees=(30, 40, 30)),
        HOLD_LAYER: {"multilayer": {"base": {"priority": "LOW"}, "composite": half}},
        MASK: {"joints": ["Arm_R", "Hand_R"], "bind_modifiers": {"Hand_R": "keep_child_locrot"}},
        TYPE: {
            "category": "AXE",
            "styles": {"default": "one_hand"},
            "collider": {"number": 3, "center": [0.0, 0.0, -0.75], "size": [0.4, 0.4, 0.8]},
            "combos": {"one_hand": [cut, "epicfight:biped/combat/axe_auto2", dash, air], "mount": [cut]},
            "livingmotion_modifier": {"one_hand": {"idle": hold, "kneel": hold}},
            "innate_skills": {"one_hand": "epicfight:the_guillotine"},
        },
        WEAPON: {"type": "demo:cleaver", "attributes": {"one_hand": {"impact": 1.7, "max_strikes": 2}}},
        SKIN: {"trail": {"color": [200, 10, 30], "begin_pos": [0, 0, -0.1], "end_pos": [0, 0, -1.1], "lifetime": 6}},
        MOB: {
            "model": "epicfight:entity/biped_old_texture",
            "armature": "epicfight:entity/biped",
            "renderer": "minecraft:zombie",
            "isHumanoid": True,
            "faction": "undead",
            "attributes": {"impact": 2.5},
            "default_livingmotions": {"idle": hold, "walk": "epicfight:zombie/walk"},
            "stun_animations": {"short": "epicfight:biped/combat/hit_short"},
            "combat_behavior": [{"weapon_categories": ["axe"], "style": "one_hand", "behavior_series": [series]}],
        },
    }


def bell_pack():
    def looping(name):
        return (
            f"(0.15#F,true#Z,demo:{name}#java.lang.String,tiedup:biped#com.tiedup.remake.rig.armature.Armature)"
            "#com.tiedup.remake.rig.anim.types.StaticAnimation"
        )

    sound = {"type": "tiedup:play_sound", "sound": "minecraft:block.chain.place", "volume": 0.5}
    events = {"tick_events": [{"frame": 0.52, "actions": [sound]}]}
    overlay = {"animation": "demo:ring", "mode": "OVERLAY", "joints": ["Arm_R"]}
    return {
        RING: clip(looping("ring"), degrees=(10, 60, 10), properties=events),
        f"{CLIPS}/kneel.json": clip(looping("kneel"), "Thigh_R", (80, 85, 80)),
        ITEM: {
            "type": "tiedup:bondage_item",
            "display_name": "Bell",
            "model": "bells:models/gltf/bell.glb",
            "regions": ["ARMS"],
            "escape_difficulty": 3,
            "animations": {"living_motions": {"IDLE": overlay, "POSE_KNEEL_BOUND": "demo:kneel"}},
        },
    }


def written(folder, pack):
    for name, content in pack.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=3))
    return folder


def zipped(path, pack):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in pack.items():
            archive.writestr(name, json.dumps(content))
    return path


def contents(folder):
    """The bytes of each file but the record and the backups."""
    paths = (path for path in folder.rglob("*") if path.suffix in (".json", ".mcmeta", ".toml", ".png", ".glb"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def changed(before, after):
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
