"""Fits a model's clips, and their first-person views, as Epic Fight or TiedUp animations."""

from dataclasses import replace
from functools import partial

import bpy
from bpy.types import Action

from ...core import names
from ...core.files.json_read import Json
from ...core.formats.epicfight.animation import camera, constructor
from ...core.formats.epicfight.animation.write import ClipEncoding
from ...core.formats.epicfight.model import armature
from ...core.formats.epicfight.pack.imported_files import as_edited
from ...core.formats.epicfight.settings import ClipClass, EpicFightClip, EpicFightClipSettings, with_overrides
from ...core.model.clip import Loop
from ...core.model.clip_selection import unknown_action
from ...core.motion.fitting import ClipFitter
from ...core.report import codes
from ...core.report.findings import BlockrigError, Report
from ...core.steps import Steps, as_part, finish
from ...core.targets import Feature
from ...scene.epicfight import imported_keys, read_combat, read_settings
from ...scene.read.clips import ClipEntry, name_and_identifier
from ...scene.rig import Rig
from ..clip_runner import ClipRunner
from ..sampling import PlannedClip, name_clash_findings, sampling_skeleton, select_clips
from ..settings import ExportSettings
from .clip_jobs import GameJoints, fit_clip
from .combat.swings import SwingCheck
from .converted import FittedClip, GameModel

RESERVED_FOLDERS = ("data", "pov")
"""The mods keep a clip's sub-files in folders with these names, and never register a clip from one."""
_ABOUT_THE_CONSTRUCTOR = (codes.LOOP_SEAM.name, codes.COULD_LOOP.name, codes.COORD_IGNORED.name)


class ClipConverter:
    """Converts the clips of one model, and adds their findings and measured errors to the report."""

    def __init__(self, rig: Rig, game_model: GameModel, settings: ExportSettings, report: Report) -> None:
        self._rig = rig
        self._game_model = game_model
        self._dialect = game_model.dialect
        self._settings = settings
        self._report = report
        self._entries = _without_first_person_views(rig.clip_entries())
        self._selection = select_clips(rig, settings.clips, self._entries)
        self._sampled_skeleton = sampling_skeleton(game_model.model, armature.kept_bones(game_model.model))
        has_combat = self._dialect.target.has(Feature.ATTACKS)
        self._implied = read_combat.implied_classes(rig.armature) if has_combat else {}
        swings = SwingCheck(rig.armature, game_model)
        self._joints = GameJoints(self._dialect, game_model.skeleton, game_model.joints, settings.clip_format, swings)

    def identifier_of_action(self, action: Action) -> str:
        """Return the id of a clip that a move set or a mob names. Report it if it is none of the model's."""
        entry = next((each for each in self._entries if each.action and each.action.action == action), None)
        if entry and (entry.is_switched_on or names.is_game_id(name_and_identifier(entry)[1])):
            return self._identifier_of(entry.name, *name_and_identifier(entry), Report())
        template = 'A move set or a mob uses the clip "{clip}", which is not exported with this model.'
        remedy = "Switch it on in the Clips panel, or choose another."
        self._report.add(codes.BAD_MOVE_SET(template, args={"clip": action.name}, remedy=remedy, clip=action.name))
        return ""

    def fit_chosen_clips(self) -> Steps[list[FittedClip]]:
        """Return the chosen clips, each with its constructor. A clip that has an error is left out."""
        self._report.add(*self._selection.findings)
        planned = []
        for entry in self._selection.chosen:
            clip = self._read(entry)
            planned.append(
                PlannedClip(entry, clip, self._identifier_of(clip.source, clip.name, clip.identifier, self._report))
            )
            self._report.add(*imported_keys.cut_off_findings(clip, entry.action))

        self._report.add(*name_clash_findings(planned))
        fitted = []
        runner = ClipRunner(self._rig, self._sampled_skeleton, self._settings, self._report, self._dialect.tick)
        for number, plan in enumerate(planned):
            self._rig.read_molang(plan.entry, None, self._report)
            try:
                fitted.append((yield from as_part(self._fit_clip(plan, runner), number, len(planned))))
            except BlockrigError as error:
                self._report.merge(error.report)
        return [each for each in fitted if each]

    def with_first_person(self, fitted: FittedClip) -> FittedClip:
        """Return the clip with the content of its first-person file. If that has an error, the clip stays as it is."""
        try:
            return replace(fitted, first_person=self._first_person(fitted), untouched_views=self._untouched(fitted))
        except BlockrigError as error:
            self._report.merge(error.report)
            return fitted

    def _read(self, entry: ClipEntry, is_view: bool = False) -> EpicFightClip:
        stored = read_settings.clip_settings(self._rig.armature, entry)
        stored = with_overrides(stored, self._settings.clip_class, self._settings.transition)
        implied, lasts = None, False
        if entry.settings and not is_view:
            implied, lasts = read_combat.class_by_use(
                self._rig.armature, entry.settings, self._dialect.target, self._implied
            )
        if implied and not stored.is_class_chosen:
            stored = replace(stored, clip_class=implied)
        # A first-person view has no loop of its own, but follows its clip.
        can_loop = not is_view and stored.clip_class in (ClipClass.STATIC, ClipClass.MOVEMENT)
        clip = self._rig.read_clip(entry, self._settings.tolerance, can_loop).with_settings(stored)
        if lasts and clip.loop_is_guessed:
            clip = replace(clip, loop=Loop.LOOP)
        return imported_keys.checked(clip, entry.action)

    def _untouched(self, fitted: FittedClip) -> Json:
        wanted, digests = fitted.clip.format_settings.first_person, {}
        if wanted.action and "view" in fitted.clip.foreign.get("import", {}):
            view = self._read(self._entry_named(wanted.action), is_view=True)
            digests["animation"] = view.foreign.get("import", {}).get("tracks")
        if wanted.camera:
            digests["camera"] = imported_keys.digest_if_untouched(bpy.data.objects[wanted.camera])
        return digests

    def _identifier_of(self, source: str, name: str, stated: str, report: Report) -> str:
        """Return the clip's `stated` Identifier if the mod can register it, or else one that is made from the names."""
        game_model = self._game_model
        namespace, _, path = stated.partition(":")
        folders = path.split("/")[:-1]
        if names.is_game_id(stated) and not any(folder in RESERVED_FOLDERS for folder in folders):
            if self._settings.overrides_namespace:
                namespace = game_model.namespace
            return f"{namespace}:{path}"

        path = self._dialect.clip_path.format(model=game_model.name, clip=names.legal(name, "clip", dots=False))
        usual = f"{game_model.namespace}:{path}"
        # An identifier without a colon was meant for another family of formats, and is no mistake.
        if ":" in stated:
            report.add(
                codes.UNSUPPORTED_SETTING(
                    'The game would never register "{identifier}", so the clip "{clip}" is exported as "{usual}".',
                    args={"identifier": stated, "clip": source, "usual": usual},
                    remedy='Clear the clip\'s Identifier, or write it in lower case with no folder "data" or "pov".',
                    clip=source,
                )
            )
        return usual

    def _fit_clip(self, plan: PlannedClip[EpicFightClipSettings], runner: ClipRunner) -> Steps[FittedClip | None]:
        game_model, clip = self._game_model, plan.clip
        self._report.add(*constructor.constructor_findings(clip, self._dialect))
        imported = clip.foreign.get("import", {})
        armature_id = game_model.armature_id
        if not game_model.has_own_armature and imported.get("armature", "").startswith(f"{self._dialect.namespace}:"):
            # Several of the mod's creatures have the biped's joints.
            armature_id = imported["armature"]
        command = constructor.invocation_command(clip, plan.identifier, armature_id, game_model.joints, self._dialect)
        command = as_edited(command, imported.get("command"))
        job = partial(fit_clip, self._joints, clip, plan.identifier, command)
        outcome = yield from runner.run(plan.entry, clip, job)
        if outcome is None:
            return None
        found, findings = outcome.content, outcome.report.findings
        always = [each for each in findings if each.code not in _ABOUT_THE_CONSTRUCTOR]
        self._report.merge(replace(outcome.report, findings=always))
        return FittedClip(
            plan.identifier,
            clip,
            found["written"],
            tuple(found["moves"]),
            lunge=found["lunge"],
            about_constructor=[each for each in findings if each.code in _ABOUT_THE_CONSTRUCTOR],
        )

    def _first_person(self, fitted: FittedClip) -> Json:
        wanted, target = fitted.clip.format_settings.first_person, self._dialect.target
        if not (wanted.action or wanted.camera or wanted.fields):
            return {}
        if not target.has(Feature.FIRST_PERSON):
            self._report.add(
                codes.UNSUPPORTED_SETTING(
                    '{target} has no first-person files, so the First Person settings of "{clip}" are not exported.',
                    args={"target": target.label, "clip": fitted.clip.source},
                    remedy="Set the Target to Epic Fight, either to export these settings or to clear them.",
                    clip=fitted.clip.source,
                )
            )
            return {}

        content = dict(wanted.fields)
        if wanted.action:
            content |= self._first_person_keys(self._entry_named(wanted.action), fitted.identifier)
        if wanted.camera:
            entry = self._entry_named(wanted.action or fitted.clip.source)
            content["camera"] = self._camera_track(entry, wanted.camera, fitted.identifier)
        return content

    def _first_person_keys(self, entry: ClipEntry, identifier: str) -> Json:
        clip = self._read(entry, is_view=True)
        job = partial(fit_clip, self._joints, clip, f"{identifier} in first person", "")
        outcome = finish(
            ClipRunner(self._rig, self._sampled_skeleton, self._settings, self._report).run(entry, clip, job)
        )
        if outcome is None:
            return {}
        self._report.merge(outcome.report)
        return {key: outcome.content["written"][key] for key in ("format", "animation")}

    def _camera_track(self, entry: ClipEntry, camera_name: str, identifier: str) -> Json:
        skeleton, tolerance = camera.CAMERA, self._settings.tolerance
        plain_clip, motion = self._rig.sample_object(entry, camera_name, skeleton, camera.samples_of, tolerance)
        clip = plain_clip.with_settings(read_settings.clip_settings(self._rig.armature, entry))
        encoding = ClipEncoding(clip, skeleton, self._dialect, "", set(skeleton.names))
        content, result = ClipFitter(clip, skeleton, encoding, self._report).fit(motion, f"{identifier} camera")
        self._report.clips.append(result)
        (track,) = content["animation"]
        return {"time": track["time"], "transform": track["transform"]}

    def _entry_named(self, name: str) -> ClipEntry:
        entries = [*self._selection.every_clip, *self._entries]
        for entry in entries:
            if entry.name == name:
                return entry
        known = [entry.name for entry in self._selection.every_clip]
        raise BlockrigError(unknown_action(name, self._rig.name, known))


def _without_first_person_views(entries: list[ClipEntry]) -> list[ClipEntry]:
    """Return the entries, with each action that is another clip's first-person view switched off."""
    views = set()
    for entry in entries:
        if entry.settings and entry.is_switched_on and not entry.why_skipped and entry.settings.first_person.action:
            views.add(entry.settings.first_person.action)
    return [
        replace(entry, is_switched_on=False) if entry.action and entry.action.action in views else entry
        for entry in entries
    ]
