"""The buttons of the Move Set, Mob and Fight panels."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Object

from ...core.formats.epicfight.choices import SCENARIOS, WEAPON_NUMBERS
from ...core.report.findings import BlockrigError, Report
from ...core.report.templates import listed
from ...scene import settings
from ...scene.armatures import data_of
from .. import results
from ..base import ModelOperator, OperatorResult, report_findings, require, shown_armature
from ..clips import selected_action
from ..texts import translated, with_count


def active_entry(entries: Any, index: int) -> Any:
    """Return the highlighted entry of a list, or None if the list is empty."""
    return entries[min(max(index, 0), len(entries) - 1)] if entries else None


def active_move_set(armature: Object) -> Any:
    """Return the move set that the Move Set panel shows, or None."""
    stored = settings.of_model(armature)
    return active_entry(stored.move_sets, stored.active_move_set)


class _CombatOperator(ModelOperator):
    """An operator that works in Object mode, and shows the warnings of its work."""

    bl_options = {"REGISTER", "UNDO"}

    def change(self, context: Context, armature: Object) -> tuple[Report, str]:
        """Do the work, and return its report with the text for the status bar."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        from ...scene import temporary

        try:
            with temporary.in_mode("OBJECT"):
                report, text = self.change(context, shown_armature(context))
        except BlockrigError as error:
            return report_findings(self, error.report.errors)
        return report_findings(self, report.warnings, text)


class BLOCKRIG_OT_add_move_set(_CombatOperator):
    """Add a move set, filled in from the names of the clips and fitted to the weapon in the hand"""

    bl_idname = "blockrig.add_move_set"
    bl_label = "Make a Move Set"

    def change(self, context: Context, armature: Object) -> tuple[Report, str]:
        from ...exporters.epicfight.combat.new_settings import add_move_set

        report = add_move_set(armature)
        return report, with_count(
            len(active_move_set(armature).combo), "The combo has {count} clip", "The combo has {count} clips"
        )


class BLOCKRIG_OT_add_mob_patch(_CombatOperator):
    """Add a mob that plays the clips by their roles"""

    bl_idname = "blockrig.add_mob_patch"
    bl_label = "Make a Mob"

    def change(self, context: Context, armature: Object) -> tuple[Report, str]:
        from ...exporters.epicfight.combat.new_settings import add_mob

        return add_mob(armature), "Type the id of the mob that is to fight like this"


class _MoveSetOperator(_CombatOperator):
    """An operator on the move set that the panel shows."""

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if not (context and super().poll(context)):
            return False
        return require(cls, active_move_set(shown_armature(context)) is not None, "Make a move set first")


class BLOCKRIG_OT_fit_weapon(_MoveSetOperator):
    """Put the selected loose meshes or a copy of the selected item into the hand, and fit the hit box and the trail"""

    bl_idname = "blockrig.fit_weapon"
    bl_label = "Fit to Weapon"

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        if not (context and super().poll(context)):
            return False
        return require(cls, "Tool_R" in data_of(shown_armature(context)).bones, "The armature has no bone Tool_R")

    def change(self, context: Context, armature: Object) -> tuple[Report, str]:
        from ...scene.armatures import armature_of
        from ...scene.build.objects import select_only
        from ...scene.epicfight import weapon

        selected = sorted(context.selected_objects or (), key=lambda obj: obj != context.active_object)
        if loose := [
            obj for obj in selected if obj.type == "MESH" and not armature_of(obj) and obj.parent not in selected
        ]:
            weapon.put_in_hand(loose, armature)
        models = filter(None, dict.fromkeys(armature_of(obj) for obj in selected))
        items = [model for model in models if weapon.HAND not in data_of(model).bones]
        others = loose
        if not items:
            chosen = weapon.chosen_meshes(armature)
            items = list(filter(None, dict.fromkeys(map(weapon.item_of, chosen))))
            others = [obj for obj in chosen if not weapon.item_of(obj)]
        if copies := [copy for item in items for copy in weapon.copy_into_hand(item, armature)]:
            select_only(copies[0])
            for obj in (*copies, *others):
                obj.select_set(True)
        meshes = weapon.fit(active_move_set(armature), armature)
        if not meshes:
            return Report(), "The hand is empty. Click Model, click your weapon, Shift-click the rig, and try again"
        return Report(), translated(
            "Fitted the Hit Box and the trail to {objects}", objects=listed((obj.name for obj in meshes), 3)
        )


class BLOCKRIG_OT_add_weapon(_MoveSetOperator):
    """Give the move set to one more item, with the numbers of the last one"""

    bl_idname = "blockrig.add_weapon"
    bl_label = "Add Item"

    def change(self, context: Context, armature: Object) -> tuple[Report, str]:
        weapons = active_move_set(armature).weapons
        weapons.add()
        for name in (*WEAPON_NUMBERS, "color") if len(weapons) > 1 else ():
            setattr(weapons[-1], name, getattr(weapons[-2], name))
        return Report(), "Type the item's id"


class BLOCKRIG_OT_suggest_phases(_CombatOperator):
    """Replace the clip's phases with hits where its blade is fast, as markers that you can move"""

    bl_idname = "blockrig.suggest_phases"
    bl_label = "Suggest Phases"

    if TYPE_CHECKING:
        clip: str
    else:
        clip: StringProperty(name="Clip", description="If empty, the highlighted action", options={"SKIP_SAVE"})

    def change(self, context: Context, armature: Object) -> tuple[Report, str]:
        from ...exporters.epicfight.combat.phases import suggest

        action = selected_action(armature)
        names = [self.clip] if self.clip else [action.name] if action else []
        return suggest(armature, names), "The frames of the hits are under Phases in the Clips panel"


class BLOCKRIG_OT_watch_fight(_CombatOperator):
    """Add a copy of the rig that plays the attacks against a dummy, as the game would chain them"""

    bl_idname = "blockrig.watch_fight"
    bl_label = "Watch the Fight"

    if TYPE_CHECKING:
        scenario: str
        name: str
    else:
        scenario: EnumProperty(name="Attacks", description="The attacks to play", items=settings.enum_items(*SCENARIOS))
        name: StringProperty(
            name="Fighter", description="A move set or a mob. If empty, the highlighted one", options={"SKIP_SAVE"}
        )

    def change(self, context: Context, armature: Object) -> tuple[Report, str]:
        from ...exporters.epicfight.combat.for_watching import fight_of
        from ...exporters.epicfight.combat.new_settings import give_phases
        from ...importers.epicfight import fight_preview
        from ...scene.modelling import viewport

        # An attack that was added to the list by hand has no phases yet.
        stored, report = settings.of_model(armature), give_phases(armature) if self.options.is_invoke else Report()
        shown = active_move_set(armature) or active_entry(stored.mob_patches, stored.active_mob_patch)
        try:
            fight = fight_of(armature, self.name or (shown.name if shown else ""), self.scenario, report)
        finally:
            report.settle()
            results.remember(context, armature, report)
        fight_preview.show(armature, fight)
        if self.options.is_invoke:
            viewport.show_preview(armature)
        if context.screen and not (bpy.app.background or context.screen.is_animation_playing):
            bpy.ops.screen.animation_play()
        landed = sum(hit.landing is not None for hit in fight.hits)
        return report, translated("{landed} of {count} hits land", landed=landed, count=len(fight.hits))


CLASSES = (
    *(BLOCKRIG_OT_add_move_set, BLOCKRIG_OT_add_mob_patch, BLOCKRIG_OT_fit_weapon),
    *(BLOCKRIG_OT_add_weapon, BLOCKRIG_OT_suggest_phases, BLOCKRIG_OT_watch_fight),
)
