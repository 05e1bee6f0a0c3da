"""A clip's settings for Bedrock and GeckoLib, in the Clips panel: when it plays, its events and its Molang."""

from typing import Any

from bpy.types import Context, Menu, Object, UILayout

from ...core.report import codes
from ...core.targets import Feature
from ...operators import results
from ...operators.bedrock.clips import EVENT_MEMBER
from ...operators.clips import SelectedClip
from ...operators.texts import translated
from ...scene import armatures, settings
from ...scene.settings.clip import ROLES
from ..base import target_of
from ..widgets import button, checkboxes, clip_section, fields, marker_fields, section


def draw_without_clips(layout: UILayout) -> None:
    """Offer a Molang clip, which needs no keys to begin with."""
    layout.operator("blockrig.add_molang_clip", icon="ADD")


def draw_clip(layout: UILayout, _context: Context, clip: SelectedClip) -> None:
    """Draw when the clip plays, as far as its target and its kind of pack have a say in that."""
    pack = _kind_of_pack(clip)
    if pack not in ("", "block"):
        _draw_role(layout, clip, is_mob=pack == "entity")
    if pack in ("item", "armor"):
        layout.prop(clip.stored, "view")


def _kind_of_pack(clip: SelectedClip) -> str:
    """Return the kind of Bedrock pack that the clip goes into, or "" for another target."""
    # A variant's clips go into the pack of its main model.
    main = armatures.main_of(clip.armature)
    return str(settings.of_model(main).pack) if target_of(clip.armature).has(Feature.ENTITY_PACK) else ""


def draw_advanced_clip(layout: UILayout, _context: Context, clip: SelectedClip) -> None:
    """Draw the clip's condition, playback, events and Molang."""
    target = target_of(clip.armature)
    if _kind_of_pack(clip) not in ("", "none", "block"):
        layout.prop(clip.stored, "condition", placeholder="Molang, or by role")
    if target.has(Feature.PLAYBACK_FIELDS):
        _draw_playback_section(layout, clip)
    _draw_events_section(layout, clip)
    if not clip.of_scene:
        _draw_molang_section(layout, clip)


def role_labels(armature: Object) -> dict[str, str]:
    """Return the name of the role of each clip that has one, if the model may become a mob."""
    from ...scene.playback.roles import listed_roles

    stored = settings.of_model(armatures.main_of(armature))
    if not target_of(armature).has(Feature.ENTITY_PACK) or stored.pack not in ("none", "entity"):
        return {}
    labels = {identifier: label for identifier, label, *_ in ROLES}
    return {name: labels[role] for name, role in listed_roles(armature).items()}


def _draw_role(layout: UILayout, clip: SelectedClip, is_mob: bool) -> None:
    from ...core.model.clip_roles import GAITS
    from ...scene.playback.roles import listed_roles

    stored = clip.stored
    layout.prop(stored, "role")
    name = (stored.name or "scene") if clip.of_scene else clip.markers.id_data.name
    if not is_mob or listed_roles(clip.armature).get(name) not in GAITS:
        return
    layout.prop(stored, "stride", text="Stride" if stored.stride else "Stride (auto)")
    # Measuring takes an evaluation of the clip, which a panel must not do.
    result = results.latest(armatures.main_of(clip.armature)) or results.latest(clip.armature)
    about_feet = (codes.STRIDE.name, codes.FEET_SLIDE.name)
    found = [each for each in result.report.findings if each.code in about_feet and each.clip == name] if result else []
    blocks = float(found[0].args.get("measured", 0)) if found else 0.0
    row = layout.row()
    if found:
        row.label(text=translated("Feet cover {blocks:g} blocks", blocks=blocks) if blocks else "No planted foot")
    row.operator("blockrig.check", text="" if found else "Measure Stride", icon="DRIVER_DISTANCE")


def _draw_playback_section(layout: UILayout, clip: SelectedClip) -> None:
    body = clip_section(layout, clip, "Playback", "playback")
    if body is None:
        return
    checkboxes(body, clip.stored, "override_previous_animation")
    for name in ("anim_time_update", "blend_weight", "start_delay", "loop_delay"):
        body.prop(clip.stored, name, placeholder="Molang")
    body.label(text="Turn relative to the entity:")
    for index, bone in enumerate(clip.stored.relative_to_entity):
        row = body.row(align=True)
        row.prop_search(bone, "name", clip.armature.data, "bones", text="")
        _draw_remove_button(row, clip, "relative_to_entity", index)
    button(body, "blockrig.add_relative_bone", {"of_scene": clip.of_scene}, icon="ADD")


def _draw_events_section(layout: UILayout, clip: SelectedClip) -> None:
    body = clip_section(layout, clip, "Events", "events", len(clip.stored.events))
    if body is None:
        return
    for index, event in enumerate(clip.stored.events):
        column = body.box().column()
        row = column.row()
        row.prop(event, "kind", text="")
        _draw_remove_button(row, clip, "events", index)
        _draw_event(column, clip, event)
    button(body, "blockrig.add_event", {"of_scene": clip.of_scene}, icon="ADD")


def _draw_event(layout: UILayout, clip: SelectedClip, event: Any) -> None:
    from ...core.formats.bedrock.animation.settings import EventKind

    marker_fields(layout, clip, event, "marker")
    # Only an import puts an event between two frames.
    if event.offset:
        layout.prop(event, "offset")
    if event.kind != EventKind.TIMELINE:
        fields(layout, event, "effect", "effect_id")
        row = layout.row(align=True)
        row.prop(event, "locator")
        row.context_pointer_set(EVENT_MEMBER, event)
        row.menu("BLOCKRIG_MT_locators", text="", icon="EMPTY_ARROWS")
    if event.kind != EventKind.SOUND:
        layout.prop(event, "script")
    if event.kind == EventKind.PARTICLE:
        checkboxes(layout, event, "bind_to_actor")


def _draw_molang_section(layout: UILayout, clip: SelectedClip) -> None:
    expressions = clip.stored.expressions
    body = section(layout, "Molang", "molang", len(expressions))
    if body is None:
        return
    for index, expression in enumerate(expressions):
        column = body.box().column(align=True)
        column.use_property_split = False
        row = column.row(align=True)
        row.prop_search(expression, "bone", clip.armature.data, "bones", text="")
        row.prop(expression, "channel", text="")
        _draw_remove_button(row, clip, "expressions", index)
        _draw_axes(column, expression)
    row = body.row(align=True)
    row.operator("blockrig.add_expression")
    row.operator("blockrig.add_molang_clip", text="New Clip")
    if expressions:
        body.prop(clip.stored, "written_for")
        body.operator("blockrig.preview_molang", icon="FILE_REFRESH")
        checkboxes(body, clip.stored, "endless")
        _draw_inputs_section(body, settings.of_model(clip.armature))


def _draw_axes(layout: UILayout, expression: Any) -> None:
    # An imported channel that has keys does not fit into three fields. It is exported as it came while they are empty.
    is_kept_as_imported = bool(expression.imported) and not (expression.x or expression.y or expression.z)
    for axis in "xyz":
        placeholder = axis.upper()
        if is_kept_as_imported:
            placeholder = translated("{axis}: as imported", axis=placeholder)
        layout.prop(expression, axis, text="", placeholder=placeholder)


def _draw_inputs_section(layout: UILayout, model: settings.BlockrigModel) -> None:
    from ...core.molang.preview import DEFAULTS

    body = section(layout, "Preview Inputs", "inputs")
    if body is None:
        return
    body.prop(model, "molang_script")
    for molang_input in model.molang_inputs:
        split = body.split(factor=0.7)
        split.use_property_split = False
        split.label(text=_short_name(molang_input.name))
        split.prop(molang_input, "value", text="", placeholder=DEFAULTS.get(molang_input.name, "0"))


def _short_name(name: str) -> str:
    """Return Molang's short form of a name, such as "q.life_time" for "query.life_time"."""
    return name[0] + name[name.find(".") :]


def _draw_remove_button(layout: UILayout, clip: SelectedClip, list_name: str, index: int) -> None:
    item = {"owner": list_name, "index": index, "of_scene": clip.of_scene}
    button(layout, "blockrig.remove_clip_item", item, text="", icon="X", emboss=False)


class BLOCKRIG_MT_locators(Menu):
    """Choose the locator where the effect starts"""

    bl_label = "Locators"

    def draw(self, context: Context | None) -> None:
        from ...scene.read.members import locator_names

        assert self.layout and context
        button(self.layout, "blockrig.pick_locator", {"name": ""}, text="None", icon="X")
        if armature := armatures.model_in_panels(context):
            for name in locator_names(armature):
                button(self.layout, "blockrig.pick_locator", {"name": name}, text=name, icon="EMPTY_ARROWS")


CLASSES = (BLOCKRIG_MT_locators,)
