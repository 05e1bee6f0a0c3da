"""A pack over months of use: random sequences of edits, renames, hand edits, imports, and exports that may be killed.

The judges read the files with `json` and Blender alone. They know nothing of the record.
"""

import itertools
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

import bpy
import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from blockrig import api
from support import painting, scenes

PACKS = {"bedrock": "entity", "geckolib": "entity", "epicfight": "resources"}
numbers = st.integers(0, 20)


def json_files(folder):
    return {path: json.loads(path.read_bytes()) for path in sorted(folder.rglob("*.json"))}


def defined_ids(document):
    """Yield what a file defines, as the game would index it."""
    if not isinstance(document, dict):
        return
    yield from (geometry["description"]["identifier"] for geometry in document.get("minecraft:geometry", ()))
    for key in ("animations", "animation_controllers", "render_controllers"):
        yield from document.get(key, ())
    if "minecraft:client_entity" in document:
        yield document["minecraft:client_entity"]["description"]["identifier"]
    if "constructor" in document:
        yield from (part for part in document["constructor"]["invocation_command"].split(",") if "lang.String" in part)


def hand_edits_of(document):
    """Yield functions that each add a unique word to the file, in a way that people really do."""
    if not isinstance(document, dict):
        return
    for geometry in document.get("minecraft:geometry", ()):
        yield lambda word, bones=geometry["bones"]: bones.append({"name": word, "pivot": [0, 0, 0]})
    for clip in document.get("animations", {}).values():
        yield lambda word, clip=clip: (events := clip.setdefault("timeline", {})).update(
            {f"0.{len(events) + 1:02}": f"v.{word} = 1;"}
        )
    if "minecraft:client_entity" in document:
        scripts = document["minecraft:client_entity"]["description"].setdefault("scripts", {})
        yield lambda word: scripts.setdefault("pre_animation", []).append(f"v.{word} = 1;")
    if "constructor" in document or "armature" in document:
        yield lambda word: document.update({word: True})


def model(name, bone):
    """Return a painted model with two clips, whose second bone has this name."""
    armature = scenes.rig({"body": (None, (0, 0, 0.5), (0, 0, 1)), bone: ("body", (0, 0, 1), (0, 0, 1.5))}, name)
    material = painting.image_material(painting.new_image(painting.filled((1, 1, 1, 1))))
    for index, owner in enumerate(("body", bone)):
        scenes.to_bone(painting.dressed(scenes.box(owner, at=(0, 0, 12 + 8 * index)), material), armature, owner)
    for clip in ("idle", "nod"):
        scenes.turn(armature, bone, {1: (0, 0, 0), 5: (len(clip) * 5, 0, 0), 9: (0, 0, 0)}, "LINEAR")
        scenes.name_action(armature, clip, keep_active=False)
    return armature


class Project(RuleBasedStateMachine):
    to = ""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(prefix="blockrig-life-"))
        self.pack = self.folder / "pack"
        self.serials = itertools.count(1)
        self.words = set()
        """The hand edits that must stay in the files which the game reads."""
        self.replaced_words = set()
        """The hand edits to a model that another one replaced. A backup may hold them."""
        self.outside_paint = set()
        """The shades that were painted outside Blender, and that only the pack's folder has."""
        self.shade = 255
        scenes.reset()
        model("mob", "head")
        self.save("first")
        self.export()

    def teardown(self):
        shutil.rmtree(self.folder)

    @property
    def armature(self):
        (only,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
        return only

    def save(self, name):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / f"{name}.blend"))

    def export_once(self, **options):
        return api.export(None, self.to, out=self.pack, pack=PACKS[self.to], namespace="zoo", **options)

    def shades_in(self, pattern):
        paths = [path for path in self.pack.rglob(pattern) if path.parent.name == "entity"]
        return {int(np.rint(painting.read_picture(path)[10, 10, 0] * 255)) for path in paths}

    @rule(number=numbers)
    def edit_a_key(self, number):
        armature = self.armature
        scenes.play(armature, bpy.data.actions[number % len(bpy.data.actions)])
        scenes.key(armature.pose.bones["body"], "location", {3: (0, 0.01 * next(self.serials), 0)}, "LINEAR")

    @rule()
    def move_a_cube(self):
        next(obj for obj in self.armature.children if obj.type == "MESH").location.x += 1 / 16

    @rule()
    def repaint_in_blender(self):
        self.shade = next(self.serials)
        for image in bpy.data.images:
            painting.paint(image, painting.filled((self.shade / 255, 0, 0, 1))).pack()

    @rule(number=numbers)
    def rename_a_clip(self, number):
        action = bpy.data.actions[number % len(bpy.data.actions)]
        action.name = action.blockrig.name = f"clip{next(self.serials)}"
        action.blockrig.identifier = ""

    @rule()
    def rename_the_model(self):
        self.armature.data.blockrig.name = f"mob{next(self.serials)}"

    @rule(number=numbers)
    def edit_a_file_by_hand(self, number):
        documents = json_files(self.pack)
        edits = [(path, edit) for path, document in documents.items() for edit in hand_edits_of(document)]
        path, edit = edits[number % len(edits)]
        word = f"by_hand_{next(self.serials)}_x"
        edit(word)
        path.write_text(json.dumps(documents[path], indent=4), encoding="utf-8")
        self.words.add(word)

    @rule(number=numbers)
    def repaint_outside_blender(self, number):
        textures = sorted(self.pack.rglob("entity/*.png"))
        path = textures[number % len(textures)]
        # Painting over one's own paint is no loss.
        self.outside_paint -= {int(np.rint(painting.read_picture(path)[10, 10, 0] * 255))}
        shade = next(self.serials)
        painting.write_png(path, painting.filled((shade / 255, 0, 0, 1)))
        self.outside_paint.add(shade)

    @rule(fix=st.booleans())
    def export(self, fix=False):
        self.export_once(fix=fix)
        assert self.export_once(fix=fix).written == []
        if not self.outside_paint:
            assert self.shade in self.shades_in("*.png")

    @rule(renames_before_the_end=st.integers(0, 4))
    def kill_an_export_and_repeat_it(self, renames_before_the_end):
        """A killed process leaves the folder as it is before one of the renames, so that is copied and put back."""
        self.edit_a_key(0)
        self.move_a_cube()
        self.repaint_in_blender()
        at_the_kill = self.folder / "at the kill"
        renames, rename = itertools.count(), Path.replace

        def copy_and_rename(source, target):
            if next(renames) <= renames_before_the_end:
                shutil.rmtree(at_the_kill, ignore_errors=True)
                shutil.copytree(self.pack, at_the_kill)
            return rename(source, target)

        with mock.patch.object(Path, "replace", copy_and_rename):
            self.export_once()
        shutil.rmtree(self.pack)
        at_the_kill.rename(self.pack)
        self.repaint_in_blender()
        self.export()
        assert not list(self.pack.rglob("*.tmp"))

    @rule(has_the_same_name=st.booleans())
    def export_from_a_second_file(self, has_the_same_name):
        own_name = self.armature.data.blockrig.name or self.armature.name
        bpy.ops.wm.save_mainfile()
        own_file = bpy.data.filepath
        scenes.reset()
        model(own_name if has_the_same_name else "other", "tail")
        self.save("second")
        self.export_once()
        assert self.export_once().written == []
        if has_the_same_name:
            self.replaced_words |= self.words
            self.words = set()
        bpy.ops.wm.open_mainfile(filepath=own_file)

    @precondition(lambda self: self.to == "bedrock")
    @rule(number=numbers)
    def import_an_entity_into_a_new_file(self, number):
        entities = [path for path in json_files(self.pack) if path.parent.name == "entity" and ".entity." in path.name]
        description = json_files(self.pack)[entities[number % len(entities)]]["minecraft:client_entity"]["description"]
        scenes.reset()
        api.import_files(self.pack, entity=description["identifier"])
        self.save(f"imported{next(self.serials)}")
        # Blender has this paint now, so repainting it there is no loss.
        self.shade = int(
            np.rint(painting.read_picture(self.pack / f"{description['textures']['default']}.png")[10, 10, 0] * 255)
        )
        self.outside_paint.discard(self.shade)

    @precondition(lambda self: self.to != "bedrock")
    @rule()
    def import_the_clips_again(self):
        """The clips come back from the pack onto the model, in place of its actions."""
        clips = [path for path in self.export_once().files if "animations" in path.parts and path.suffix == ".json"]
        bpy.data.batch_remove(list(bpy.data.actions))
        api.import_files(clips, armature=self.armature)

    @invariant()
    def no_id_is_defined_twice(self):
        counts = Counter(name for document in json_files(self.pack).values() for name in defined_ids(document))
        assert counts and max(counts.values()) == 1, counts

    @invariant()
    def no_hand_edit_is_lost(self):
        live = json.dumps(list(json_files(self.pack).values()))
        backups = "".join(path.read_text(encoding="utf-8") for path in self.pack.rglob("*.json.bak*"))
        assert [word for word in self.words if word not in live] == []
        assert [word for word in self.replaced_words if word not in live + backups] == []

    @invariant()
    def no_paint_is_lost(self):
        if self.outside_paint:
            assert self.outside_paint <= self.shades_in("*.png*")

    @invariant()
    def the_pack_passes_the_check(self):
        assert api.check_files(self.pack).errors == []


@pytest.mark.parametrize("to", PACKS)
def test_nothing_is_lost_or_doubled_over_a_packs_life(to):
    machine = type("Project", (Project,), {"to": to})
    lives = max(settings().max_examples // 8, 1)
    run_state_machine_as_test(machine, settings=settings(max_examples=lives, stateful_step_count=20))
