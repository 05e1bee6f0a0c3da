"""The Mob panel: where the mob's head looks, and what its behaviour pack says."""

from bpy.types import Context, Menu, Object, UILayout

from ...core.targets import Feature
from ...operators.texts import translated
from ...scene import armatures, settings
from ...scene.settings import BlockrigModel
from ..base import ModelPanel, target_of
from ..widgets import button, checkboxes, fields, paragraph


class BLOCKRIG_PT_mob(ModelPanel):
    """The settings that only an entity has."""

    bl_label = "Mob"
    bl_parent_id = "BLOCKRIG_PT_pack"
    family = "bedrock"

    @classmethod
    def applies(cls, context: Context, armature: Object) -> bool:
        is_entity = settings.of_model(armatures.main_of(armature)).pack == "entity"
        return is_entity and target_of(armature).has(Feature.ENTITY_PACK)

    def draw_model(self, layout: UILayout, context: Context, armature: Object) -> None:
        stored = settings.of_model(armature)
        if stored.variant_of:
            _draw_head(layout, armature)
            return
        layout.prop(stored, "head_look")
        if stored.head_look != "OFF":
            _draw_head(layout, armature)
            fields(layout.column(align=True), stored, "look_sideways", "look_up_down")
        layout.separator()
        if stored.game_id.startswith("minecraft:"):
            paragraph(layout, context, "The game's own mob keeps its behaviour.")
        elif stored.behavior_pack:
            _draw_behavior(layout, armature)
        else:
            paragraph(layout, context, "Tick Behaviour Pack to choose how the mob acts.")


def _draw_head(layout: UILayout, armature: Object) -> None:
    from ...core.formats.bedrock.mob.look import guessed_head
    from ...scene.bedrock import read_settings

    chosen, guessed = read_settings.look(armature).bone, guessed_head(armatures.data_of(armature).bones.keys())
    split = layout.split(factor=0.4)
    label = split.row()
    label.alignment = "RIGHT"
    label.label(text="Head")
    split.menu(
        "BLOCKRIG_MT_heads",
        text=chosen or translated("{value} (auto)", value=guessed or translated("None")),
        icon="BONE_DATA",
        translate=False,
    )


def _draw_behavior(layout: UILayout, armature: Object) -> None:
    from ...core.formats.bedrock.behavior.mob import fights, settled
    from ...core.model.clip_roles import Role
    from ...scene.bedrock import read_settings
    from ...scene.playback.roles import listed_roles

    stored, roles = settings.of_model(armature), listed_roles(armature).values()
    mob = settled(read_settings.mob_settings(armature), roles)
    fields(layout, stored, "preset", "moves_by")
    if "AUTO" in (stored.preset, stored.moves_by):
        way = UILayout.enum_item_name(stored, "moves_by", mob.moves_by)
        layout.label(text=f"{UILayout.enum_item_name(stored, 'preset', mob.preset)}, {way.lower()}", icon="INFO")
    numbers = layout.column(align=True)
    numbers.prop(stored, "health")
    if mob.preset != "PROP":
        numbers.prop(stored, "speed")
    if fights(mob.preset, Role.ATTACK in roles):
        numbers.prop(stored, "damage")
    if mob.preset == "PET":
        layout.prop(stored, "tamed_with")
    box = layout.column(align=True)
    box.label(text="Collision Box")
    for index, label in enumerate(("Width", "Height")):
        box.prop(
            stored,
            "collision_size",
            index=index,
            text=label if stored.collision_size[index] else translated("{value} (auto)", value=translated(label)),
        )
    _draw_drops(layout, stored)
    checkboxes(layout, stored, "spawns")
    if stored.spawns:
        layout.prop(stored, "biome", placeholder="by preset")
        fields(layout.column(align=True), stored, "spawn_weight", "herd_size")


def _draw_drops(layout: UILayout, stored: BlockrigModel) -> None:
    for index, drop in enumerate(stored.drops):
        column = layout.column(align=True)
        column.use_property_split = False
        row = column.row(align=True)
        row.prop(drop, "item", text="")
        button(row, "blockrig.remove_drop", {"index": index}, text="", icon="X")
        fields(column.row(align=True), drop, "fewest", "most")
    layout.operator("blockrig.add_drop", icon="ADD")


class BLOCKRIG_MT_heads(Menu):
    """Choose the bone that the mob turns towards what it looks at"""

    bl_label = "Head"

    def draw(self, context: Context | None) -> None:
        assert self.layout and context
        button(self.layout, "blockrig.set_head", {"bone": ""}, text="Auto")
        if armature := armatures.model_in_panels(context):
            for bone in armatures.data_of(armature).bones:
                button(self.layout, "blockrig.set_head", {"bone": bone.name}, text=bone.name, translate=False)


CLASSES = (BLOCKRIG_MT_heads, BLOCKRIG_PT_mob)
