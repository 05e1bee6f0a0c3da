"""Humanoid rigs in each naming scheme, with seeded proportions, and the yardstick for a retargeted clip."""

import math
import random

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from . import scenes

# The trunk, then the arm and the leg. A name with * is a twist bone, and "-" stands for a bone that the scheme lacks.
SCHEMES = {
    "mixamo": (
        "mixamorig:{}",
        "Hips Spine Spine1 Spine2 Neck Head",
        "{Side}Shoulder {Side}Arm {Side}ForeArm {Side}Hand",
        "- {Side}UpLeg {Side}Leg {Side}Foot {Side}ToeBase",
    ),
    "cmu": (
        "{}",
        "Hips LowerBack Spine Spine1 Neck Head",
        "{Side}Shoulder {Side}Arm {Side}ForeArm {Side}Hand",
        "{S}HipJoint {Side}UpLeg {Side}Leg {Side}Foot {Side}ToeBase",
    ),
    "bvh": (
        "{}",
        "Hips Ab - Chest Neck Head",
        "{Side}Collar {Side}Shoulder {Side}Elbow {Side}Wrist",
        "- {Side}Hip {Side}Knee {Side}Ankle {Side}Toes",
    ),
    "rigify": (
        "DEF-{}",
        "spine spine.001 spine.002 spine.003 spine.004 spine.006",
        "shoulder.{S} upper_arm.{S}* forearm.{S}* hand.{S}",
        "- thigh.{S}* shin.{S}* foot.{S} toe.{S}",
    ),
    "unreal": (
        "{}",
        "pelvis spine_01 spine_02 spine_03 neck_01 head",
        "clavicle_{s} upperarm_{s} lowerarm_{s} hand_{s}",
        "- thigh_{s} calf_{s} foot_{s} ball_{s}",
    ),
    "vrm": (
        "{}",
        "hips spine chest upperChest neck head",
        "{side}Shoulder {side}UpperArm {side}LowerArm {side}Hand",
        "- {side}UpperLeg {side}LowerLeg {side}Foot {side}Toes",
    ),
    "vroid": (
        "J_Bip_{}",
        "C_Hips C_Spine C_Chest C_UpperChest C_Neck C_Head",
        "{S}_Shoulder {S}_UpperArm {S}_LowerArm {S}_Hand",
        "- {S}_UpperLeg {S}_LowerLeg {S}_Foot {S}_ToeBase",
    ),
    "kaykit": (
        "{}",
        "hips spine - chest - head",
        "- upperarm.{s} lowerarm.{s} hand.{s}",
        "- upperleg.{s} lowerleg.{s} foot.{s} -",
    ),
}
TRUNK = ("hips", "spine", "mid", "chest", "neck", "head")
ARM, LEG = ("collar", "arm", "forearm", "hand"), ("hip", "thigh", "shin", "foot", "toe")
SIDES = {"L": 1, "R": -1}
JUMP = range(32, 43)


class Humanoid:
    """It faces -Y in its own space. `bones` has the name of each part, such as "thigh L"."""

    def __init__(self, scheme="mixamo", seed=0, nameless=False):
        self._chance = chance = random.Random(seed)
        self.unit = chance.choice([1, 100, 39.37])
        self._droop = math.radians(chance.choice([0, 0, 45, 80]))
        self._places = self._joints()
        self.turn = Matrix.Rotation(chance.choice([0, 90, 180, 37]) * math.pi / 180, 3, "Z")
        """From its own space to the world."""
        self._in_data = Matrix.Rotation(chance.choice([0, -math.pi / 2]), 3, "X")
        self.bones, self._plans = {}, []
        pattern, trunk, arm, leg = SCHEMES[scheme]
        self._chain(pattern, trunk, TRUNK, "", None)
        for side in chance.sample(list(SIDES), 2):
            self._chain(pattern, arm, ARM, side, self.bones["chest"])
            self._chain(pattern, leg, LEG, side, self.bones["hips"])
            for finger in range(chance.choice([0, 3, 5])):
                start = self._places[f"end of hand {side}"]
                self._plans.append(
                    (
                        f"finger{finger}.{side}",
                        self.bones[f"hand {side}"],
                        start + Vector((0, finger / 50 - 0.04, 0)),
                        start * 1.04,
                    )
                )
        self.armature = self._build(nameless)

    def _joints(self):
        def length(usual):
            return usual * self._chance.uniform(0.82, 1.22)

        thigh, shin, ankle, trunk = length(0.43), length(0.41), length(0.08), length(0.52)
        hip, shoulder, upper, lower = length(0.09), length(0.19), length(0.29), length(0.26)
        level = thigh + shin + ankle
        heights = (0.04, 0.2 * trunk, 0.45 * trunk, 0.7 * trunk, trunk + 0.03, trunk + 0.13, trunk + 0.33)
        places = {part: Vector((0, 0, level + z)) for part, z in zip((*TRUNK, "end of head"), heights, strict=True)}
        for side, sign in SIDES.items():
            start, way = (
                Vector((sign * shoulder, 0, level + trunk - 0.03)),
                Vector((sign * math.cos(self._droop), 0, -math.sin(self._droop))),
            )
            arm = [
                Vector((sign * 0.03, 0, start.z)),
                *(start + way * far for far in (0, upper, upper + lower, upper + lower + 0.09)),
            ]
            leg = [(0, level), (-0.01, shin + ankle), (0, ankle), (-0.13, 0.02), (-0.2, 0.02)]
            leg = [places["hips"], *(Vector((sign * hip, y, z)) for y, z in leg)]
            for parts, points in ((ARM, arm), (LEG, leg)):
                places |= {
                    f"{part} {side}": at for part, at in zip((*parts, f"end of {parts[-1]}"), points, strict=True)
                }
        return places

    def _chain(self, pattern, names, parts, side, parent):
        word = {"L": "left", "R": "right", "": ""}[side]
        names = names.format(S=side, s=side.lower(), side=word, Side=word.title()).split()
        keys = [f"{part} {side}".strip() for part in (*parts, f"end of {parts[-1]}")]
        for name, key, following in zip(names, keys, keys[1:], strict=False):
            head, tail = self._places[key], self._places[following]
            if name != "-":
                self.bones[key] = pattern.format(name.rstrip("*"))
                self._plans.append((self.bones[key], parent, head, tail))
                parent = self.bones[key]
            if name.endswith("*"):
                self._plans.append((f"{parent}.001", parent, (head + tail) / 2, tail))
                parent = f"{parent}.001"

    def _build(self, nameless):
        numbers = self._chance.sample(range(100), len(self._plans))
        new = {
            plan[0]: f"Bone.{number:03}" if nameless else plan[0]
            for plan, number in zip(self._plans, numbers, strict=True)
        }
        self.bones = {part: new[name] for part, name in self.bones.items()}
        armature = scenes.link("source", bpy.data.armatures.new("source"))
        scenes.select(armature)
        bpy.ops.object.mode_set(mode="EDIT")
        has_junk_tails = self._chance.random() < 0.3
        for name, parent, head, tail in self._plans:
            bone = armature.data.edit_bones.new(new[name])
            bone.head, bone.tail = (
                self._in_data @ each * self.unit
                for each in (head, head + Vector((0, 0, 44)) if has_junk_tails else tail)
            )
            bone.roll, bone.parent = self._chance.uniform(-3, 3), parent and armature.data.edit_bones[new[parent]]
        bpy.ops.object.mode_set(mode="OBJECT")
        armature.rotation_euler = (self.turn @ self._in_data.inverted()).to_euler()
        return armature

    def walk_and_jump(self, name="stroll", frames=60):
        """It walks two metres ahead with its arms swinging, and jumps in the frames `JUMP`."""
        for frame in range(frames + 1):
            phase = frame / 20 * math.tau
            self._key("hips", frame, (0, 0, 1), 6 * math.sin(phase))
            self._key("chest", frame, (1, 0, 0.6), 9 + 7 * math.sin(phase))
            self._key("head", frame, (0, 0, 1), 25 * math.sin(phase / 3))
            for side, sign in SIDES.items():
                swing = sign * math.sin(phase)
                hanging = Quaternion((0, sign, 0), math.radians(75) - self._droop)
                self._key(f"arm {side}", frame, (1, 0, 0), 50 * swing, hanging)
                self._key(f"forearm {side}", frame, hanging.inverted() @ Vector((1, 0, 0)), -45 + 35 * swing)
                self._key(f"thigh {side}", frame, (1, 0, 0), -28 * swing - 8)
                self._key(f"shin {side}", frame, (1, 0, 0), 10 + 50 * max(sign * math.cos(phase), 0))
        hips = self.armature.pose.bones[self.bones["hips"]]
        for frame, low in enumerate(self.foot_heights(range(frames + 1)).min(axis=1)):
            height = 0.45 * math.sin(math.pi * JUMP.index(frame) / (len(JUMP) - 1)) if frame in JUMP else 0
            moved = self._in_data @ Vector((0, -frame / 30, height - low)) * self.unit
            scenes.key(hips, "location", {frame: hips.bone.matrix_local.to_3x3().inverted() @ moved}, "LINEAR")
        return scenes.name_action(self.armature, name)

    def _key(self, part, frame, axis, degrees, first=None):
        bone = self.armature.pose.bones[self.bones[part]]
        to_own = (self._in_data.inverted() @ bone.bone.matrix_local.to_3x3()).to_quaternion()
        bone.rotation_quaternion = (
            to_own.inverted() @ Quaternion(axis, math.radians(degrees)) @ (first or Quaternion()) @ to_own
        )
        bone.keyframe_insert("rotation_quaternion", frame=frame)

    def joints(self, parts, frames):
        """In metres in its own space, by frame and part."""
        return joints_of(self.armature, [self.bones[part] for part in parts], frames) @ np.array(self.turn) / self.unit

    def foot_heights(self, frames):
        """How far each foot is above where it stands, by frame and side."""
        heights = []
        for side in SIDES:
            parts = [part for part in (f"foot {side}", f"toe {side}") if part in self.bones]
            heights.append((self.joints(parts, frames)[..., 2] - [self._places[part].z for part in parts]).min(axis=1))
        return np.array(heights).T

    def limbs(self, frames):
        """The three joints of the left arm, the left leg, the right arm and the right leg."""
        parts = [f"{part} {side}" for side in SIDES for part in (*ARM[1:], *LEG[1:4])]
        return self.joints(parts, frames).reshape(-1, 4, 3, 3)


def joints_of(armature, names, frames):
    """Where Blender has the heads of these bones, or the tails of those whose name ends in ">"."""
    rows = []
    for frame in frames:
        scenes.go_to(frame)
        bones = [(armature.pose.bones[name.rstrip(">")], name.endswith(">")) for name in names]
        rows.append([armature.matrix_world @ (bone.tail if is_tail else bone.head) for bone, is_tail in bones])
    return np.array(rows)


def starter_limbs(armature, frames):
    """As `Humanoid.limbs`, for the biped or the player. A limb in one piece has two joints."""
    if "Thigh_L" in armature.pose.bones:
        names = [
            name.format(side)
            for side in SIDES
            for name in ("Arm_{}", "Hand_{}", "Hand_{}>", "Thigh_{}", "Leg_{}", "Leg_{}>")
        ]
        return joints_of(armature, names, frames).reshape(-1, 4, 3, 3) * (-1, -1, 1)
    names = [f"{side}{limb}{end}" for side in ("left", "right") for limb in ("Arm", "Leg") for end in ("", ">")]
    return joints_of(armature, names, frames).reshape(-1, 4, 2, 3)


def angles_between(theirs, ours):
    """The degrees between the pieces of two sets of limbs."""
    if 2 in (theirs.shape[2], ours.shape[2]):
        theirs, ours = theirs[:, :, [0, -1]], ours[:, :, [0, -1]]
    first, second = (np.diff(each, axis=2) for each in (theirs, ours))
    cosines = (first * second).sum(axis=-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


def sole_heights(armature, frames):
    """In pixels, the lowest corner of the cubes on each leg of the biped or the player, by frame and side."""
    legs = ("Leg_L", "Leg_R") if "Leg_L" in armature.pose.bones else ("leftLeg", "rightLeg")
    cubes = [[obj for obj in armature.children if obj.parent_bone == leg] for leg in legs]
    rows = []
    for frame in frames:
        scenes.go_to(frame)
        rows.append([min((obj.matrix_world @ each.co).z for obj in own for each in obj.data.vertices) for own in cubes])
    return 16 * np.array(rows)
