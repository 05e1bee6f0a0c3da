"""Stores the files that name clips as settings: masks, TiedUp's items and motions, move sets and mob patches."""

from collections.abc import Mapping
from typing import Any

from bpy.types import Action, Object

from ...core.files.json_node import Node
from ...core.files.json_read import NOWHERE, Json
from ...core.formats.epicfight.animation.layers import KEEP_CHILDREN
from ...core.formats.epicfight.choices import COLLIDERS
from ...core.formats.epicfight.combat import mob_patch, move_set
from ...core.formats.epicfight.pack import tiedup_items
from ...core.formats.epicfight.pack.imported_files import remembered
from ...core.formats.epicfight.pack.read import location_of
from ...core.linalg.arrays import floats
from ...core.report import codes
from ...scene import settings
from ...scene.epicfight import read_combat, read_settings
from ..import_scene import ImportScene
from .clips import mark_of
from .sources import Source, unless_damaged

KINDS = ("mask", "motion", "item", "weapon type", "weapon", "skin", "mob patch")
"""The kinds of file that are stored here, in that order."""
_USUAL_TYPE = "epicfight:sword"
"""The move set under which an item is listed that has a skin, and no type."""


def store(
    sources: list[Source],
    main: Object,
    armatures: Mapping[str, Object],
    clips: Mapping[str, tuple[Object, Action]],
    meshes: Mapping[str, Object],
    scene: ImportScene,
) -> None:
    """Store the files on the model `main`, or a mob on its own armature. The three tables are by id."""
    files = _PackFiles(main, clips)
    weapons = {source.identifier for source in sources if source.kind == "weapon"}
    for source in sorted(sources, key=lambda source: KINDS.index(source.kind)):
        with unless_damaged(scene.report, source.is_chosen_alone):
            file = source.document(scene.report)
            if source.kind == "mask":
                files.add_mask(file)
            elif source.kind == "motion":
                files.add_motion(source.identifier, file)
            elif source.kind == "item":
                files.add_item(source.identifier, file, meshes)
            elif source.kind == "weapon type":
                files.add_weapon_type(source.identifier, file)
            elif source.kind == "weapon":
                files.add_weapon(source.identifier, file, source.pack.document("skin", source.identifier))
            elif source.kind == "skin" and source.identifier not in weapons:
                files.add_weapon(source.identifier, Node(None, NOWHERE), file)
            elif source.kind == "mob patch" and (file["preset"] or file["disabled"]):
                template = "This mob borrows another's patch or has none, so there are no settings for it."
                scene.report.add(file.finding(template, codes.KEPT_UNSEEN))
            elif source.kind == "mob patch":
                _PackFiles(armatures.get(file["armature"].text(""), main), clips).add_mob(source.identifier, file)
            scene.mark_used(source.match.input.path)
            scene.mark_changed()
    for pack in {id(source.pack): source.pack for source in sources}.values():
        reported = {finding.file for finding in scene.report.findings}
        scene.report.add(*(each for each in pack.read_warnings if each.file not in reported))
    files.remember_weapons()


class _PackFiles:
    """Adds files to the settings of one model. Each is read whole before anything is stored."""

    def __init__(self, armature: Object, clips: Mapping[str, tuple[Object, Action]]) -> None:
        self._armature = armature
        self._model = settings.of_model(armature)
        self._clips = clips
        self._weapons: dict[str, dict[str, tuple[Json, Json]]] = {}
        """The item file and the skin of each new weapon, by its move set and its id."""
        self._types: dict[str, Json] = {}

    def add_mask(self, file: Node) -> None:
        joints = [joint.text() for joint in file["joints"].items()]
        kept = {joint for joint, modifier in file["bind_modifiers"].members() if modifier.value == KEEP_CHILDREN}
        location = location_of(file.file)
        assert location
        stored = _entry(self._model.joint_masks, file.file.stem)
        for joint in joints:
            entry = stored.joints.add()
            entry.name, entry.keep_child_locrot = joint, joint in kept
        path = file.file.absolute().relative_to(location.root).as_posix()
        _keep(stored, remembered(file.without(()), read_settings.mask_json(stored)) | {"path": path})

    def add_motion(self, identifier: str, file: Node) -> None:
        description, category = file["description"].text(), file["category"].text("")
        # A model's own motions are in its namespace.
        if self._short(identifier) != identifier:
            stored = _entry(self._model.living_motions, self._short(identifier))
            stored.description, stored.category = description, category
            _keep(stored, file.without(()))

    def add_item(self, identifier: str, file: Node, meshes: Mapping[str, Object]) -> None:
        texts = {name: file[name].text("") for name in ("type", "display_name", "model")}
        regions, slots = [each.value for each in file["regions"].texts()], tiedup_items.slots_of(file)
        strands = {strand["mesh"].text(""): strand for strand in tiedup_items.strands_of(file)}
        name = self._short(identifier)
        stored = _entry(self._model.tiedup_items, name)
        for key, text in (texts | {"regions": ", ".join(regions)}).items():
            setattr(stored, key, text)
        bound = [slot for slot, value in slots.items() if self._bind(name, slot, value)]
        for mesh in strands.keys() & meshes.keys():
            own, strand = settings.of_object(meshes[mesh]), strands[mesh]
            own.cloth.item, own.cloth.joint = name, strand["parent_joint"].text("")
            own.cloth.gravity, own.look.texture_path = strand["gravity"].number(0), strand["texture"].text("")
            if strand["collider_preset"].value in COLLIDERS:
                own.cloth.collider = strand["collider_preset"].value
        header = next(item.header for item in read_settings.items(self._armature) if item.name == name)
        parts = {"header": header, "slots": bound, "cloth": sorted(strands.keys() & meshes.keys())}
        _keep(stored, {"file": file.without(()), "mark": mark_of(file)} | parts)

    def add_weapon_type(self, identifier: str, file: Node) -> None:
        moves = move_set.read_move_set(identifier, file)
        stored = _entry(self._model.move_sets, identifier)
        _choose(stored, category=moves.category, style=moves.style)
        for clip in moves.combo:
            self._use(stored.combo.add(), clip)
        for name, clip in {"dash": moves.dash, "air": moves.air, **moves.motions}.items():
            self._use(getattr(stored, name), clip)
        for name, sound in moves.sounds.items():
            setattr(stored, name, sound)
        stored.box_center, stored.box_size, stored.box_count = (
            moves.collider.center,
            moves.collider.size,
            moves.collider.count,
        )
        self._types[identifier] = file.without(())

    def add_weapon(self, identifier: str, item: Node, skin: Node) -> None:
        name = item["type"].text(_USUAL_TYPE)
        moves = next(
            (each for each in self._model.move_sets if name in (each.name, f"{self._model.namespace}:{each.name}")),
            None,
        )
        weapon = move_set.read_weapon(identifier, item, skin, moves.style if moves else move_set.MoveSet.style)
        line = move_set.read_trail_line(skin["trail"], move_set.TrailLine())
        if moves is None:
            moves = _entry(self._model.move_sets, name if ":" in name else f"epicfight:{name}")
            moves.is_elsewhere = True
        new = self._weapons.setdefault(moves.name, {})
        if skin and not any(other for _, other in new.values()):
            moves.trail_start, moves.trail_end, moves.trail_lifetime = line.start, line.end, line.lifetime
        stored = _entry(moves.weapons, identifier)
        _set_numbers(stored, weapon.numbers)
        stored.color = floats(weapon.color) / 255
        _keep(stored, {"item": {"file": item.without(())}})
        new[identifier] = item.without(()), skin.without(())

    def remember_weapons(self) -> None:
        """Store with each new move set and item what an export would make of it now."""
        for name in self._types | self._weapons:
            stored = self._model.move_sets[name]
            moves = read_combat.move_set(stored, self._armature, self._model.namespace, _identifier_of)
            if name in self._types:
                _keep(stored, remembered(self._types[name], move_set.weapon_type_json(moves)))
            for weapon, entry in zip(moves.items, stored.weapons, strict=True):
                if files := self._weapons.get(name, {}).get(entry.name):
                    item = remembered(files[0], move_set.item_json(moves, weapon))
                    _keep(entry, {"item": item, "skin": remembered(files[1], move_set.skin_json(moves, weapon))})

    def add_mob(self, identifier: str, file: Node) -> None:
        mob = mob_patch.read_mob_patch(identifier, file)
        stored = _entry(self._model.mob_patches, identifier)
        stored.model, stored.armature, stored.renderer, stored.goes_by_roles = (
            mob.model,
            mob.armature,
            mob.renderer,
            False,
        )
        _choose(stored, faction=mob.faction, humanoid="YES" if mob.is_humanoid else "NO")
        _set_numbers(stored, mob.numbers)
        for name, clip in (mob.motions | {f"stun_{stun}": clip for stun, clip in mob.stuns.items()}).items():
            self._use(getattr(stored, name), clip)
        for attack in mob.attacks:
            entry = stored.attacks.add()
            entry.weapons, entry.style = ", ".join(attack.weapons), attack.style
            _set_numbers(entry, {name: getattr(attack, name) for name in ("nearest", "farthest", "weight", "cooldown")})
            for clip in attack.clips:
                self._use(entry.clips.add(), clip)
            _keep(entry, attack.imported)
        base = read_combat.mob_patch(stored, self._armature, mob, _identifier_of, lambda _action: 0)
        _keep(stored, remembered(file.without(()), mob_patch.mob_patch_json(base)))

    def _bind(self, item: str, slot: str, value: Any) -> bool:
        """Give the clip in an item's slot its binding. Return whether the model has that clip."""
        clip, mode, joints = tiedup_items.meaning_of(value)
        action = self._action_of(str(clip))
        if (
            action is None
            or mode not in ("FULL_BODY", "OVERLAY")
            or (mode == "OVERLAY" and not isinstance(joints, list))
        ):
            return False
        binding = settings.of_action(action).bindings.add()
        binding.item = item
        if slot in tiedup_items.ONE_SHOTS:
            binding.role = slot
        else:
            binding.role, binding.motion = mode, slot
        for joint in joints if isinstance(joints, list) else ():
            binding.joints.add().name = str(joint)
        return True

    def _use(self, stored: Any, clip: str) -> None:
        stored.action = self._action_of(clip)
        stored.identifier = "" if stored.action else clip

    def _action_of(self, clip: str) -> Action | None:
        armature, action = self._clips.get(clip, (None, None))
        return action if clip and armature == self._armature else None

    def _short(self, identifier: str) -> str:
        """Return an id without the model's namespace, if it is a plain name in that."""
        path = identifier.removeprefix(f"{self._model.namespace}:")
        return path if path.replace("_", "").isalnum() else identifier


def _entry(collection: Any, name: str) -> Any:
    """Return a new entry of a list, which takes the place of any that has its name."""
    if name in collection:
        collection.remove(collection.find(name))
    entry = collection.add()
    entry.name = name
    return entry


def _choose(stored: Any, **choices: str) -> None:
    """Set menus. A value that a mod has added stays in the file until another is chosen."""
    for name, choice in choices.items():
        if choice in stored.bl_rna.properties[name].enum_items:
            setattr(stored, name, choice)


def _set_numbers(stored: Any, numbers: Mapping[str, float]) -> None:
    for name, number in numbers.items():
        setattr(stored, name, round(number) if stored.bl_rna.properties[name].type == "INT" else number)


def _keep(stored: Any, imported: Json) -> None:
    stored.imported = settings.json_to_store(imported)


def _identifier_of(action: Action) -> str:
    return str(settings.of_action(action).identifier)
