"""Builds the definition of a client entity or an attachable, and its render controllers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....model.model import Model
from ....molang.lint import all_of, negated
from .controllers import read_entries
from .wiring import Wiring

ROOTS = {"entity": "minecraft:client_entity", "attachables": "minecraft:attachable"}
"""The key at the top of a definition, by the folder of the pack that holds such files."""
TRACK_LOCATORS = "controller.render.entity.track_locators"
PLAYER_SUFFIX = ".player"
"""The end of the identifier of the attachable through which players wear one of the game's pieces of armour."""
VANILLA_CONTROLLERS = {
    "entity": "controller.render.default",
    "item": "controller.render.item_default",
    "armor": "controller.render.armor",
}
"""The game's render controller that draws one geometry with one texture, by the kind of pack."""
FLAGS = ("enable_attachables", "hide_armor", "held_item_ignores_lighting")
"""The fields of a client entity that are settings of the same name. The game takes a missing one to be false."""
_GLINTS = {
    "item": ("entity_alphatest_glint", "textures/misc/enchanted_item_glint"),
    "armor": ("armor_enchanted", "textures/misc/enchanted_actor_glint"),
}
"""The material and the texture with which the game draws an enchanted item or armour."""
_SKIN_LAYERS = {"helmet": "helmet", "chestplate": "chest", "leggings": "leg", "boots": "boot"}
"""The outer layer of a player's skin that lies under each piece of armour."""


@dataclass(frozen=True)
class EntityGeometry:
    """One geometry of an entity, with what it is drawn with."""

    name: str
    identifier: str
    """The identifier of the geometry, such as "geometry.fox"."""
    texture: str
    """The path of the texture, without an extension."""
    material: str
    bone_materials: dict[str, str]
    """The material of each bone that does not have the model's."""
    condition: str = ""
    """For a variant, the Molang under which it is shown."""


def root_of(kind: str) -> str:
    """Return the key at the top of the definition for a pack of this kind."""
    return ROOTS["entity" if kind == "entity" else "attachables"]


def default_first(table: Node) -> dict[str, str]:
    """Return a definition's table of short names, such as its textures, with the entry "default" first."""
    entries = {short_name: node.text() for short_name, node in table.members()}
    if "default" in entries:
        return {"default": entries["default"]} | entries
    return entries


def default_material(kind: str) -> str:
    """Return the game's material for a pack of this kind, if the user chooses none."""
    return "armor" if kind == "armor" else "entity_alphatest"


def looks_of_the_game(kind: str) -> tuple[Json, Json]:
    """Return the entries for the tables of materials and textures with which the game draws an enchantment."""
    if kind not in _GLINTS:
        return {}, {}
    material, texture = _GLINTS[kind]
    return {"enchanted": material}, {"enchanted": texture}


def materials_of(model: Model, stated: str, kind: str) -> tuple[str, dict[str, str]]:
    """Return the game's material for the model, and for each bone that has another.

    `stated` is the model's Material setting. Without one, a Blender material that is named like one of the game's, such
    as "entity_alphablend", chooses it for a bone whose meshes all use it.
    """
    used_by_bone: dict[str, set[str]] = {}
    if not stated:
        for index, materials in {(part.bone or 0, part.materials) for part in model.parts}:
            used = used_by_bone.setdefault(model.bones[index].name, set())
            used.update(map(_game_material_named, materials or [""]))
    model_material = stated or _only_one(set().union(*used_by_bone.values())) or default_material(kind)

    bone_materials = {}
    for bone in model.bones:
        material = bone.material or _only_one(used_by_bone.get(bone.name, set()))
        if material and material != model_material:
            bone_materials[bone.name] = material
    return model_material, bone_materials


def shown_when(conditions: Sequence[str]) -> list[str]:
    """Return Molang for the default geometry and for each variant, so that exactly one of them shows.

    `conditions` has each variant's own condition. If several hold, the first one wins.
    """
    of_default = all_of(negated(list(conditions)))
    of_variants = [all_of([own, *negated(list(conditions[:index]))]) for index, own in enumerate(conditions)]
    return [of_default, *of_variants]


def locator_tracker(identifier: str) -> Json:
    """Return a render controller that draws nothing. Without it, equipment stays where the first geometry had it."""
    controller = {
        "geometry": "geometry.default",
        "materials": [{"*": "Material.default"}],
        "textures": ["Texture.default"],
        "part_visibility": [{"*": False}],
    }
    return {identifier: controller}


class DefinitionBuilder:
    """Builds the definition of one entity, item or piece of armour. The first of the `geometries` is the default.

    `is_taken` tells whether somebody else has a controller of some identifier. `imported` is the list of render
    controllers of the description that the model came with, and is missing if there is none. `tracker` is the
    identifier of the `locator_tracker`.
    """

    def __init__(
        self,
        kind: str,
        geometries: Sequence[EntityGeometry],
        is_taken: Callable[[str], bool],
        imported: Node,
        tracker: str,
    ) -> None:
        self._tracker = tracker
        self._is_taken = is_taken
        self._kind = kind
        self._geometries = geometries
        variant_names = [names.legal(geometry.name, "variant", dots=False) for geometry in geometries[1:]]
        self._short_names = ["default", *variant_names]
        self._short_materials: dict[str, str] = {}
        for geometry in geometries:
            for material in (geometry.material, *geometry.bone_materials.values()):
                self._short_materials[material] = names.legal(material, "other", dots=False)
        self._short_materials[geometries[0].material] = "default"
        self._needs_own_controllers = len(geometries) > 1 or len(self._short_materials) > 1

        self._imported = read_entries(imported) if self._needs_own_controllers else ()
        others = [entry.name for entry in self._imported if not self._is_ours(entry.name.lower())]
        # They choose the textures and the layers, but they cannot give single bones another material.
        self._keeps_imported = bool(others) and not geometries[0].bone_materials
        self.replaced = [] if self._keeps_imported else others
        """The imported render controllers that give way to one of ours."""

    def definition(self, identifier: str, wiring: Wiring, extra_fields: Json, slot: str) -> Json:
        """Return the content of the definition's file.

        `extra_fields` has further fields for its description, and `slot` is that of armour.
        """
        description = {"identifier": identifier} | self._tables() | _animation_fields(wiring, slot)
        description |= {"render_controllers": self._controller_list()} | extra_fields
        # The schemas that editors use allow an attachable of version 1.10.0 no table of sounds.
        version = "1.20.30" if self._kind != "entity" and "sound_effects" in description else "1.10.0"
        return {"format_version": version, root_of(self._kind): {"description": description}}

    def updated(self, old: Node, identifier: str, wiring: Wiring, extra_fields: Json, stated_material: str) -> Json:
        """Return an imported description with what has changed in Blender. Every other field stays as it is.

        Its render controllers draw the model while no variant shows, unless they are `replaced`.
        """
        updated = old.without(()) | {"identifier": identifier}
        for key, value in extra_fields.items():
            if key not in FLAGS:
                updated[key] = value
        for flag in FLAGS if self._kind == "entity" else ():
            if extra_fields.get(flag, False) != old[flag].flag():
                updated[flag] = extra_fields.get(flag, False)

        scripts = _with_fields(old["scripts"].without(()), {"animate": wiring.animate})
        old_lines = [line.value for line in old["scripts"]["pre_animation"].texts()]
        if new_lines := [line for line in wiring.pre_animation if line not in old_lines]:
            scripts["pre_animation"] = old_lines + new_lines
        fields = {"animations": wiring.animations, "animation_controllers": wiring.root_controllers, "scripts": scripts}
        updated = _with_fields(updated, fields | wiring.effects)

        tables = self._tables()
        if self._needs_own_controllers and not self._keeps_imported:
            updated |= {table: old[table].without(()) | entries for table, entries in tables.items()}
            return updated | {"render_controllers": self._controller_list()}
        if stated_material:
            first = next(iter(default_first(old["materials"])), "default")
            updated["materials"] = old["materials"].without(()) | {first: stated_material}
        if self._geometries[0].identifier.lower() not in map(str.lower, default_first(old["geometry"]).values()):
            updated["geometry"] = old["geometry"].without(()) | tables["geometry"]
        if self._geometries[0].texture and not old["textures"].value:
            updated["textures"] = tables["textures"]
        if self._keeps_imported:
            for table, entries in tables.items():
                of_variants = {name: entry for name, entry in entries.items() if name not in ("default", "enchanted")}
                updated[table] = entries | updated.get(table, {}) | of_variants
            updated["render_controllers"] = self._controller_list()
        return updated

    def render_controllers(self) -> Json:
        """Return the render controllers to write, by their identifiers. There are none if one of the game's will do."""
        if not self._needs_own_controllers:
            return {}
        drawn = list(zip(self._short_names, self._geometries, strict=True))
        if self._keeps_imported:
            del drawn[0]
        return {self._controller_of(geometry): self._controller(short_name, geometry) for short_name, geometry in drawn}

    def _tables(self) -> Json:
        """Return the fields of the description that give the materials, textures and geometries their short names."""
        geometries = dict(zip(self._short_names, self._geometries, strict=True))
        materials = {short_name: material for material, short_name in self._short_materials.items()}
        textures = {short_name: geometry.texture for short_name, geometry in geometries.items()}
        if self._kind in _GLINTS:
            materials["enchanted"], textures["enchanted"] = _GLINTS[self._kind]
        identifiers = {short_name: geometry.identifier for short_name, geometry in geometries.items()}
        return {"materials": materials, "textures": textures, "geometry": identifiers}

    def _controller_of(self, geometry: EntityGeometry) -> str:
        """Return the identifier of a geometry's render controller, which must not replace anybody else's."""
        identifier = f"controller.render.{geometry.name}"
        while self._is_taken(identifier):
            identifier += ".own"
        return identifier

    def _is_ours(self, controller: str) -> bool:
        """Return whether a render controller is one that an export of this model could have listed."""
        if controller in (TRACK_LOCATORS, self._tracker) or controller in VANILLA_CONTROLLERS.values():
            return True
        return controller in map(self._controller_of, self._geometries)

    def _controller_list(self) -> list[str | Json]:
        if not self._needs_own_controllers:
            return [VANILLA_CONTROLLERS[self._kind]]
        if len(self._geometries) == 1:
            return [self._controller_of(self._geometries[0])]
        controllers: list[str | Json] = [self._tracker]
        of_main, *conditions = shown_when([geometry.condition for geometry in self._geometries[1:]])
        of_variants = dict(zip(map(self._controller_of, self._geometries[1:]), conditions, strict=True))
        if self._keeps_imported:
            for entry in self._imported:
                if entry.name.lower() not in (TRACK_LOCATORS, self._tracker, *of_variants):
                    own = str(entry.node.value).strip() if entry.expression else ""
                    controllers.append({entry.name: all_of(list(dict.fromkeys([own, of_main]))) or "1"})
        else:
            controllers.append({self._controller_of(self._geometries[0]): of_main or "1"})
        return [*controllers, *({name: condition or "1"} for name, condition in of_variants.items())]

    def _controller(self, short_name: str, geometry: EntityGeometry) -> Json:
        material = f"Material.{self._short_materials[geometry.material]}"
        textures = [f"Texture.{short_name}"]
        if self._kind in _GLINTS:
            material = f"variable.is_enchanted ? Material.enchanted : {material}"
            textures.append("Texture.enchanted")
        materials = [{"*": material}]
        materials += [{bone: f"Material.{self._short_materials[own]}"} for bone, own in geometry.bone_materials.items()]
        return {"geometry": f"Geometry.{short_name}", "materials": materials, "textures": textures}


def _animation_fields(wiring: Wiring, slot: str) -> Json:
    """Return those of the description's fields for clips, scripts and effects that are not empty."""
    scripts: Json = {}
    if slot:
        # As the game's own armour does, this hides the outer layer of the skin underneath.
        scripts["parent_setup"] = f"variable.{_SKIN_LAYERS[slot]}_layer_visible = 0.0;"
    if wiring.pre_animation:
        scripts["pre_animation"] = wiring.pre_animation
    if wiring.animate:
        scripts["animate"] = wiring.animate
    fields = {"animations": wiring.animations, "animation_controllers": wiring.root_controllers, "scripts": scripts}
    return _with_fields({}, fields | wiring.effects)


def _with_fields(old: Json, fields: Json) -> Json:
    """Return `old` with these lists and tables. An empty one is left out, unless `old` has it empty too."""
    emptied = {key for key, value in fields.items() if not value and old.get(key)}
    merged = old | {key: value for key, value in fields.items() if value}
    return {key: value for key, value in merged.items() if key not in emptied}


def _game_material_named(blender_material: str) -> str:
    """Return the game's material that a Blender material is named after, without a suffix such as ".001", or ""."""
    return blender_material.partition(".")[0] if blender_material.startswith("entity_") else ""


def _only_one(materials: set[str]) -> str:
    return next(iter(materials)) if len(materials) == 1 else ""
