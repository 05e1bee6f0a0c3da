"""A client entity or an attachable, with its render controllers."""

from collections.abc import Sequence
from dataclasses import dataclass

from .... import names
from ....files.json_node import Node
from ....files.json_read import Json
from ....model.model import Model
from ....molang.lint import all_of, negated
from ..pack.vanilla_names import is_supplied
from .play_conditions import Wiring

ROOTS = {"entity": "minecraft:client_entity", "attachables": "minecraft:attachable"}
"""By folder."""
TRACK_LOCATORS = "controller.render.entity.track_locators"
_VANILLA_CONTROLLERS = {
    "entity": "controller.render.default",
    "item": "controller.render.item_default",
    "armor": "controller.render.armor",
}
_GLINTS = {
    "item": ("entity_alphatest_glint", "textures/misc/enchanted_item_glint"),
    "armor": ("armor_enchanted", "textures/misc/enchanted_actor_glint"),
}
_FOLLOW_BLENDER = (
    *("identifier", "animations", "sound_effects", "particle_effects"),
    *("enable_attachables", "hide_armor", "held_item_ignores_lighting"),
)
_SKIN_LAYERS = {"helmet": "helmet", "chestplate": "chest", "leggings": "leg", "boots": "boot"}


@dataclass(frozen=True)
class Shape:
    """One geometry of an entity. The first is the default."""

    name: str
    geometry: str
    texture: str
    material: str
    bone_materials: dict[str, str]
    condition: str = ""


def root_of(kind: str) -> str:
    return ROOTS["entity" if kind == "entity" else "attachables"]


def default_first(table: Node) -> dict[str, str]:
    return dict(sorted(((key, node.text()) for key, node in table.members()), key=lambda item: item[0] != "default"))


def default_material(kind: str) -> str:
    return "armor" if kind == "armor" else "entity_alphatest"


def materials_of(model: Model, stated: str, kind: str) -> tuple[str, dict[str, str]]:
    """The model's, and those of the bones that differ. A Blender material can be named as one of the game's."""
    named: dict[str, set[str]] = {}
    for part in model.parts:
        own = named.setdefault(model.bones[part.bone or 0].name, set())
        own.update(name.partition(".")[0] if name.startswith("entity_") else "" for name in part.materials or [""])
    by_name = {bone: next(iter(each)) for bone, each in named.items() if len(each) == 1}
    base = stated or (by_name[next(iter(named))] if len(set().union(*named.values())) == 1 else "")
    base = base or default_material(kind)
    of_bones = {bone.name: bone.material or ("" if stated else by_name.get(bone.name, "")) for bone in model.bones}
    return base, {bone: material for bone, material in of_bones.items() if material not in ("", base)}


def shown_when(conditions: Sequence[str]) -> list[str]:
    """For the default geometry and each variant, so that exactly one shows. An earlier variant wins."""
    stated = list(conditions)
    return [all_of(negated(stated)), *(all_of([each, *negated(stated[:at])]) for at, each in enumerate(stated))]


class Client:
    def __init__(self, kind: str, shapes: Sequence[Shape]) -> None:
        self._kind, self._shapes = kind, shapes
        self._keys = ["default", *(names.legal(shape.name, "variant", dots=False) for shape in shapes[1:])]
        used = [each for shape in shapes for each in (shape.material, *shape.bone_materials.values())]
        self._materials = {material: names.legal(material, "other", dots=False) for material in used}
        self._materials[shapes[0].material] = "default"
        self._is_plain = len(shapes) == len(self._materials) == 1

    def definition(self, identifier: str, wiring: Wiring, more: Json, slot: str, imported: Node) -> Json:
        """`imported` is the definition that the model came with, if any."""
        description: Json = {
            "identifier": identifier,
            "materials": {key: material for material, key in self._materials.items()},
            "textures": {key: shape.texture for key, shape in zip(self._keys, self._shapes, strict=True)},
            "geometry": {key: shape.geometry for key, shape in zip(self._keys, self._shapes, strict=True)},
        }
        if glint := _GLINTS.get(self._kind):
            description["materials"]["enchanted"], description["textures"]["enchanted"] = glint
        scripts = {
            # As the game's armour does, this hides the skin's outer layer underneath.
            "parent_setup": slot and f"variable.{_SKIN_LAYERS[slot]}_layer_visible = 0.0;",
            "animate": wiring.animate,
        }
        optional = {
            "animations": wiring.animations,
            "scripts": {key: value for key, value in scripts.items() if value},
            **wiring.effects,
        }
        description |= {key: value for key, value in optional.items() if value}
        description |= {"render_controllers": self._controller_list(), **more}
        root = root_of(self._kind)
        if imported[root]:
            return imported.without(()) | {
                root: {"description": self._updated(imported[root]["description"], description)}
            }
        # Editors' schemas for 1.10.0 allow an attachable no table of sounds.
        version = "1.20.30" if self._kind != "entity" and "sound_effects" in description else "1.10.0"
        return {"format_version": version, root: {"description": description}}

    def _updated(self, old: Node, ours: Json) -> Json:
        """It keeps its other geometries, its scripts and, unless Blender has variants or materials, how it is drawn."""
        own = self._shapes[0].geometry.lower()
        key = next((key for key, name in old["geometry"].members() if name.text().lower() == own), "default")
        updated = ours | old.without(_FOLLOW_BLENDER)
        updated |= (
            {"scripts": ours.get("scripts", {}) | old["scripts"].without(["animate"])} if "scripts" in ours else {}
        )
        if self._is_plain:
            texture = key if old["textures"][key] else next(iter(default_first(old["textures"])), "default")
            updated["geometry"] = old["geometry"].without(()) | {key: ours["geometry"]["default"]}
            updated["textures"] = old["textures"].without(()) | {texture: ours["textures"]["default"]}
            return updated
        tables = {name: old[name].without(()) | ours[name] for name in ("materials", "textures", "geometry")}
        return updated | tables | {"render_controllers": ours["render_controllers"]}

    def render_controllers(self) -> Json:
        """Empty if one of the game's will do."""
        shapes = zip(self._keys, self._shapes, strict=True)
        return {} if self._is_plain else {_controller_of(shape): self._controller(key, shape) for key, shape in shapes}

    def _controller_list(self) -> list[str | Json]:
        if len(self._shapes) == 1:
            return [_VANILLA_CONTROLLERS[self._kind] if self._is_plain else _controller_of(self._shapes[0])]
        conditions = shown_when([shape.condition for shape in self._shapes[1:]])
        switched = ({_controller_of(shape): when or "1"} for shape, when in zip(self._shapes, conditions, strict=True))
        return [TRACK_LOCATORS, *switched]

    def _controller(self, key: str, shape: Shape) -> Json:
        base = f"Material.{self._materials[shape.material]}"
        has_glint = self._kind in _GLINTS
        materials = [{"*": f"variable.is_enchanted ? Material.enchanted : {base}" if has_glint else base}]
        materials += [{bone: f"Material.{self._materials[each]}"} for bone, each in shape.bone_materials.items()]
        textures = [f"Texture.{key}", *["Texture.enchanted"] * has_glint]
        return {"geometry": f"Geometry.{key}", "materials": materials, "textures": textures}


def _controller_of(shape: Shape) -> str:
    name = f"controller.render.{shape.name}"
    return f"{name}.own" if is_supplied(name) else name


def locator_tracker() -> Json:
    """Draws nothing. Without it, equipment stays where the first geometry had it."""
    drawn = {"geometry": "geometry.default", "materials": [{"*": "Material.default"}], "textures": ["Texture.default"]}
    return {TRACK_LOCATORS: drawn | {"part_visibility": [{"*": False}]}}
