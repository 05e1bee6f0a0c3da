"""Epic Fight and TiedUp: a file for each clip, with its sub-files, and the pack around them."""

import re
from dataclasses import dataclass, replace

from ...core import names
from ...core.files import json_write
from ...core.files.json_node import Node
from ...core.files.json_read import Json, with_foreign_fields
from ...core.formats import java_pack
from ...core.formats.epicfight.animation import constructor, layers, properties
from ...core.formats.epicfight.animation.camera import CAMERA
from ...core.formats.epicfight.animation.matrix_form import as_matrices
from ...core.formats.epicfight.animation.write import ClipEncoding, coord_findings, moved_joints
from ...core.formats.epicfight.dialects import Dialect
from ...core.formats.epicfight.model import armature
from ...core.formats.epicfight.model.biped import BIPED
from ...core.model.clip import Clip
from ...core.motion.fitting import ClipFitter
from ...core.motion.sampling import Motion
from ...core.options import JAVA_PACKS
from ...core.report import codes
from ...core.report.findings import BlockrigError
from ...scene.epicfight import read_settings
from ..job import Destination, Job
from . import items
from .meshes import put_cloth, put_entity
from .pack import EpicPack


@dataclass(frozen=True)
class WrittenClip:
    identifier: str
    clip: Clip
    content: Json


def export(dialect: Dialect, job: Job, destination: Destination) -> None:
    kind = job.pack_kind("java_pack", JAVA_PACKS)
    if not (writer := ClipWriter.of(dialect, job, EpicPack(job, destination, kind))):
        return
    pack = writer.pack
    order = put_entity(pack, writer.skeleton, dialect, writer.has_own_armature)
    strands = put_cloth(pack, writer.skeleton, order or list(BIPED), dialect)
    masks = writer.put_masks()
    clips = writer.fitted() if job.options.animation else []
    for each in clips:
        try:
            writer.put(each, masks)
        except BlockrigError as error:
            job.report.merge(error.report)
    if job.options.animation and not clips:
        job.no_clips(is_an_error=not (order or strands or masks))
    bound = [(each.identifier, each.clip, moved_joints(each.clip, each.content)) for each in clips]
    items.put_items(pack, dialect, bound, strands)
    if kind:
        java_pack.finish(
            pack.folder, job.settings.display_name.strip() or pack.name, job.setting("archive"), job.outputs
        )


class ClipWriter:
    def __init__(self, dialect: Dialect, job: Job, pack: EpicPack) -> None:
        self._dialect, self._job, self.pack = dialect, job, pack
        self._kept = armature.kept_bones(job.model)
        self.skeleton = armature.epic_skeleton(job.model, job.options.fix, job.report)
        self.has_own_armature = dialect.loads_armatures and not armature.is_biped(self.skeleton)
        self._armature = f"{pack.namespace}:entity/{pack.name}" if self.has_own_armature else dialect.biped
        self._joints = set(armature.joint_parents(self.skeleton) if self.has_own_armature else BIPED)

    @classmethod
    def of(cls, dialect: Dialect, job: Job, pack: EpicPack) -> "ClipWriter | None":
        """None if the rig has no joint."""
        job.check_bone_names(armature.kept_bones(job.model), "as controls, with Deform off and no object")
        writer = cls(dialect, job, pack)
        if not armature.joint_parents(writer.skeleton):
            return None
        job.report.add(*armature.biped_findings(job.model, writer.skeleton, dialect))
        return writer

    def identify(self, clip: Clip) -> str:
        is_usable = names.is_game_id(clip.identifier) and not re.search("[:/](data|pov)/", clip.identifier)
        if ":" in clip.identifier and not is_usable:
            message = f'The game would never register "{clip.identifier}", so "{clip.source}" gets the usual id.'
            self._job.report.add(codes.UNSUPPORTED_SETTING(message, clip=clip.source))
        if is_usable:
            namespace, _, path = clip.identifier.partition(":")
            return f"{self._job.options.namespace or namespace}:{path}"
        path = self._dialect.clip_path.format(model=self.pack.name, clip=names.legal(clip.name, "clip", dots=False))
        return f"{self.pack.namespace}:{path}"

    def fitted(self) -> list[WrittenClip]:
        job, clips = self._job, []
        for identifier, clip, motion in job.motions(job.model, self._kept, self.identify, self._dialect.tick):
            job.report.add(*constructor.constructor_findings(clip, self._dialect))
            try:
                command = constructor.invocation_command(clip, identifier, self._armature, self._joints, self._dialect)
            except BlockrigError as error:
                job.report.merge(error.report)
                continue
            clips.append(WrittenClip(identifier, clip, self._fit(clip, motion, identifier, command)))
            job.report.add(*coord_findings(clip, clips[-1].content))
        return clips

    def put(self, written: WrittenClip, masks: dict[str, str]) -> None:
        pack, clip, dialect, report = self.pack, written.clip, self._dialect, self._job.report
        namespace, _, path = written.identifier.partition(":")
        name = f"{namespace}/animmodels/animations/{path}.json"
        content, old = self._in_format(written.content, clip), pack.existing(name)
        from_panel = properties.from_settings(clip, dialect, report)
        ours = properties.combined(clip, from_panel, report)
        found = Node(old, pack.path_of(name))["properties"].without(())
        merged = pack.folder.merged_field(
            f"assets/{name}", "properties", found, ours, bool(from_panel or old or pack.kind)
        )
        block = properties.checked(merged, clip, dialect, self._joints, report)
        head = {key: content[key] for key in ("constructor", "format")} | ({"properties": block} if block else {})
        pack.put_for_both_sides(name, with_foreign_fields(head | content, old, frozenset({"properties"})))

        folder, _, file = name.rpartition("/")
        layer = layers.layer_json(clip, masks, self._joints, dialect, report)
        pack.put_fields(f"assets/{folder}/data/{file}", layer)
        pack.put_fields(f"assets/{folder}/pov/{file}", self._first_person(written))
        if layer and "/" not in path:
            message = (
                f'The layer file of "{clip.source}" is outside a sub-folder, so the game may log it as a bad clip.'
            )
            report.add(codes.LOGGED_BY_GAME(message, clip=clip.source))

    def put_masks(self) -> dict[str, str]:
        """Returns their ids by name."""
        pack, identifiers = self.pack, {}
        masks = read_settings.masks(self._job.armature)
        for clash in names.clashes(masks, lambda mask: names.legal(mask[0], "mask", dots=False)):
            self._job.report.add(codes.OUTPUT_CLASH(f'Two joint masks would both be written as "{clash[0][0]}".'))
        for name, mask in masks:
            legal = names.legal(name, "mask", dots=False)
            below = self._dialect.clip_path.format(model=pack.name, clip=legal)
            path = f"assets/{pack.namespace}/animmodels/joint_mask/{below}.json"
            self._job.report.add(*layers.mask_findings(Node(mask, pack.path_of(path)), self._joints))
            pack.put_fields(path, mask)
            identifiers[name] = f"{pack.namespace}:{legal}"
        return identifiers

    def _fit(self, clip: Clip, motion: Motion, identifier: str, command: str = "") -> Json:
        encoding = ClipEncoding(clip, self.skeleton, self._dialect, command, self._joints)
        return ClipFitter(clip, self.skeleton, encoding, self._job.report).fit(motion, identifier)

    def _in_format(self, content: Json, clip: Clip) -> Json:
        if self._job.setting("clip_format") != "matrix":
            return content
        content, results = as_matrices(content, clip, self.skeleton), self._job.report.clips
        results[:] = [
            replace(each, bytes=len(json_write.encode(content))) if each.name == clip.source else each
            for each in results
        ]
        return content

    def _first_person(self, written: WrittenClip) -> Json:
        job, wanted = self._job, written.clip.epicfight.first_person
        if not self._dialect.loads_armatures and (wanted.action or wanted.camera or wanted.fields):
            message = f'TiedUp\'s guide has no first-person files, so that of "{written.clip.source}" is left out.'
            job.report.add(codes.UNSUPPORTED_SETTING(message, clip=written.clip.source))
            return {}
        content = dict(wanted.fields)
        if not (wanted.action or wanted.camera):
            return content
        source = job.source_named(wanted.action or written.clip.source)
        if wanted.action and (sampled := job.motion_of(source, job.model, self._kept)):
            fitted = self._in_format(self._fit(*sampled, f"{written.identifier} in first person"), sampled[0])
            content |= {key: fitted[key] for key in ("format", "animation")}
        if wanted.camera:
            clip, motion = job.camera_motion(source, wanted.camera)
            encoding = ClipEncoding(clip, CAMERA, self._dialect, "", set(CAMERA.names))
            (track,) = ClipFitter(clip, CAMERA, encoding, job.report).fit(motion, f"{written.identifier} camera")[
                "animation"
            ]
            content["camera"] = {key: track[key] for key in ("time", "transform")}
        return content
