"""The panels for Epic Fight's move sets and mobs, each with its buttons for watching a fight."""

from typing import Any

from bpy.types import Context, Object, UILayout, UIList

from ...core.formats.epicfight.choices import MOB_MOTIONS, MOB_NUMBERS, SCENARIOS, STUNS, WEAPON_MOTIONS, WEAPON_NUMBERS
from ...core.targets import Feature
from ...operators.epicfight.combat import active_entry
from ...operators.texts import translated
from ...scene import settings
from ..base import ModelPanel, target_of
from ..widgets import button, checkboxes, fields, section
from .lists import add_button, entry_boxes, owner_row, remove_button

_SCENARIO_LABELS = {"combo": "Combo", "dash": "Dash", "air": "Air"}


class BLOCKRIG_UL_fighters(UIList):
    """The list of a model's move sets, or of its mobs."""

    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _data: Any, entry: Any, _icon: Any, _owner: Any, _name: Any
    ) -> None:
        layout.prop(entry, "name", text="", emboss=False)


class _CombatPanel(ModelPanel):
    bl_options = {"DEFAULT_CLOSED"}
    family = "epicfight"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        return target_of(armature).has(Feature.ATTACKS)


class BLOCKRIG_PT_move_set(_CombatPanel):
    """A weapon's attacks, its living motions, its hit box and trail, and the items that use it."""

    bl_label = "Move Set"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        model = settings.of_model(armature)
        moves = _draw_choice(layout, model, "move_sets", "active_move_set", "blockrig.add_move_set")
        if moves is None:
            return
        if not moves.is_elsewhere:
            fields(layout, moves, "category", "style")
            layout.label(text="Combo")
            _draw_clip_list(layout, moves, "combo")
            _draw_clip_uses(layout, moves, ("dash", "air", *WEAPON_MOTIONS))
            layout.operator("blockrig.fit_weapon", icon="CUBE")
            _draw_watching(layout, model, moves.name, SCENARIOS)
        if body := section(layout, "Items", "weapons", len(moves.weapons)):
            for weapon, box in entry_boxes(body, moves, "weapons", heading="name"):
                fields(box.column(align=True), weapon, *WEAPON_NUMBERS, "color")
            body.operator("blockrig.add_weapon", icon="ADD")
            checkboxes(body, moves, "is_elsewhere")
        if body := section(layout, "Hit Box, Trail and Sounds", "blade"):
            if moves.box_handle:
                fields(body, moves.box_handle, "location", "scale")
            else:
                fields(body, moves, "box_center", "box_size")
            fields(
                body, moves, *(name for name in ("trail_start", "trail_end") if not getattr(moves, f"{name}_handle"))
            )
            fields(body, moves, "box_count", "trail_lifetime", "swing_sound", "hit_sound", "hit_particle")


class BLOCKRIG_PT_mob_patch(_CombatPanel):
    """What Epic Fight makes of a mob."""

    bl_label = "Mob"

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        model = settings.of_model(armature)
        mob = _draw_choice(layout, model, "mob_patches", "active_mob_patch", "blockrig.add_mob_patch")
        if mob is None:
            return
        fields(layout, mob, "humanoid", "renderer", "faction")
        fields(layout.column(align=True), mob, *MOB_NUMBERS)
        checkboxes(layout, mob, "goes_by_roles")
        _draw_watching(layout, model, mob.name, SCENARIOS[:1])
        if body := section(layout, "Clips", "mob_clips"):
            _draw_clip_uses(body, mob, (*MOB_MOTIONS, *(f"stun_{stun}" for stun in STUNS)))
            fields(body, mob, "model", "armature")
        if body := section(layout, "Attacks", "mob_attacks", len(mob.attacks) or translated("By Role")):
            for attack, box in entry_boxes(body, mob, "attacks", heading="weight"):
                _draw_clip_list(box, attack, "clips")
                fields(box.column(align=True), attack, "nearest", "farthest", "cooldown")
                if mob.humanoid != "NO":
                    fields(box, attack, "weapons", "style")
            add_button(body, mob, "attacks", "Add Attack")


def _draw_choice(layout: UILayout, model: Any, list_name: str, index_name: str, adding: str) -> Any:
    """Draw the list with its buttons, or only the button that adds the first entry. Return the highlighted one."""
    entries = getattr(model, list_name)
    if not entries:
        layout.operator(adding, icon="ADD")
        return None
    index = min(max(getattr(model, index_name), 0), len(entries) - 1)
    row = owner_row(layout, model)
    row.use_property_split = False
    if len(entries) == 1:
        row.prop(entries[0], "name", text="")
    else:
        row.template_list("BLOCKRIG_UL_fighters", list_name, model, list_name, model, index_name, rows=2)
    row.operator(adding, text="", icon="ADD")
    remove_button(row, list_name, index)
    return active_entry(entries, index)


def _draw_clip_list(layout: UILayout, owner: Any, list_name: str) -> None:
    column = layout.column(align=True)
    column.use_property_split = False
    for index, use in enumerate(getattr(owner, list_name)):
        row = owner_row(column, owner)
        _draw_clip_use(row, use, "")
        if index:
            button(row, "blockrig.raise_entry", {"listing": list_name, "index": index}, text="", icon="TRIA_UP")
        remove_button(row, list_name, index)
    add_button(column, owner, list_name, "Add Clip")


def _draw_clip_uses(layout: UILayout, owner: Any, names: tuple[str, ...]) -> None:
    column = layout.column(align=True)
    for name in names:
        _draw_clip_use(column.row(align=True), getattr(owner, name), owner.bl_rna.properties[name].name)


def _draw_clip_use(row: UILayout, use: Any, label: str) -> None:
    """Draw the field for one of the model's clips. While that is empty, there is one for the id of any other."""
    if use.action or not use.identifier:
        row.prop(use, "action", text=label)
    if not use.action:
        row.prop(use, "identifier", text=label if use.identifier else "", placeholder="or id")


def _draw_watching(layout: UILayout, model: Any, name: str, scenarios: tuple[str, ...]) -> None:
    column = layout.column(align=True)
    column.prop(model, "dummy_distance", text="Dummy At")
    row = column.row(align=True)
    for scenario in scenarios:
        text = _SCENARIO_LABELS[scenario] if len(scenarios) > 1 else "Watch the Fight"
        button(row, "blockrig.watch_fight", {"scenario": scenario, "name": name}, text=text, icon="PLAY")
    row.operator("blockrig.remove_preview", text="", icon="X")


CLASSES = (BLOCKRIG_UL_fighters, BLOCKRIG_PT_move_set, BLOCKRIG_PT_mob_patch)
