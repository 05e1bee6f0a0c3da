"""Warns of the queries, materials, sounds and particles in a model's settings that the game and the pack lack.

The check of the pack finds the same names, but it can point only at a JSON path, and only when the file changes.
"""

from collections.abc import Iterator
from functools import cached_property

from ...core.files.file_set import FileSet
from ...core.files.json_node import Node
from ...core.files.json_read import NOWHERE
from ...core.formats.bedrock.animation.settings import BedrockClip, EventKind
from ...core.formats.bedrock.entity.definition import materials_of
from ...core.formats.bedrock.pack import game_names
from ...core.formats.bedrock.pack.index import PackIndex
from ...core.formats.pack_view import Disk
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.nearest import with_nearest
from ...core.targets import Feature
from .converted import Converted, ConvertedModel

_LABELS = {
    "anim_time_update": "Time Update",
    "blend_weight": "Blend Weight",
    "start_delay": "Start Delay",
    "loop_delay": "Loop Delay",
}


def findings(converted: Converted, files: FileSet) -> Iterator[Finding]:
    """Yield a warning for each unknown name in the settings that this export writes."""
    names = _TypedNames(converted, files)
    for model in converted.models:
        yield from names.in_model(model)
        for clip in model.clips.exported.values():
            yield from names.in_clip(clip)


class _TypedNames:
    """The names that the user typed, and the pack in which to look for those that the game lacks."""

    def __init__(self, converted: Converted, files: FileSet) -> None:
        self._converted = converted
        self._files = files
        self._target = converted.main.dialect.target
        self._for_mod = not self._target.has(Feature.ENTITY_PACK)
        # Conditions, materials and the game's names of effects are written only into an entity or an attachable.
        self._kind = (
            "" if self._for_mod or not converted.pack or converted.pack.kind == "block" else converted.pack.kind
        )

    def in_model(self, model: ConvertedModel) -> Iterator[Finding]:
        armature = model.model.armature
        for bone in model.geometry["bones"] if model.geometry else ():
            for name in self._unknown_queries(str(bone.get("binding", ""))):
                template = 'Binding of the bone "{bone}" uses {name}, which is no query of the game.'
                args = {"bone": bone["name"], "name": name}
                yield self._for_query(codes.UNKNOWN_NAME(template, args=args, object=armature, bone=bone["name"]))
        if not self._kind:
            return
        for name in self._unknown_queries(model.show_when):
            template = 'Show When of the variant "{variant}" uses {name}, which is no query of the game.'
            args = {"variant": armature, "name": name}
            yield self._for_query(codes.UNKNOWN_NAME(template, args=args, object=armature))

        material, by_bone = materials_of(model.model, model.material or self._converted.main.material, self._kind)
        if not self._is_known("materials", material):
            template = 'The Material of "{armature}" is "{name}", which neither the game nor the pack has.'
            args = {"armature": armature, "name": material}
            yield self._for_name("materials", codes.UNKNOWN_NAME(template, args=args, object=armature))
        for bone, name in by_bone.items():
            if not self._is_known("materials", name):
                template = 'The Material of the bone "{bone}" is "{name}", which neither the game nor the pack has.'
                args = {"bone": bone, "name": name}
                yield self._for_name("materials", codes.UNKNOWN_NAME(template, args=args, object=armature, bone=bone))

    def in_clip(self, clip: BedrockClip) -> Iterator[Finding]:
        settings = clip.format_settings
        texts = [(_LABELS[field], text) for field, text in settings.molang.items()]
        if self._kind:
            texts.append(("Play When", settings.condition))
        if self._target.has(Feature.MOLANG_SCRIPTS):
            texts += [("Script", event.script) for event in settings.events if not event.script.startswith(("/", "@"))]
        for setting, text in texts:
            for name in self._unknown_queries(text):
                template = '{setting} of the clip "{clip}" uses {name}, which is no query of the game.'
                args = {"setting": setting, "clip": clip.source, "name": name}
                yield self._for_query(codes.UNKNOWN_NAME(template, args=args, clip=clip.source))
        for (bone, _), channel in settings.expressions.items():
            for name in self._unknown_queries(" ".join(text.value for text in Node(channel, NOWHERE).texts())):
                template = (
                    'The Molang of the bone "{bone}" in the clip "{clip}" uses {name}. {target} has no such query, so '
                    "the bone will not move as it is meant to."
                )
                args = {"bone": bone, "clip": clip.source, "name": name, "target": self._target.label}
                yield self._for_query(codes.UNKNOWN_NAME(template, args=args, clip=clip.source, bone=bone))
        if self._kind:
            yield from self._in_effects(clip)

    def _in_effects(self, clip: BedrockClip) -> Iterator[Finding]:
        for event in clip.format_settings.events:
            # An effect that is named like an id of the game stands for itself.
            name = event.effect_id or (event.effect if "." in event.effect or ":" in event.effect else "")
            folder = "sounds" if event.kind is EventKind.SOUND else "particles"
            if event.kind is EventKind.TIMELINE or not (event.effect and name) or self._is_known(folder, name):
                continue
            if event.kind is EventKind.SOUND:
                template = (
                    'Game\'s Name of the event "{effect}" in the clip "{clip}" is "{name}". Neither the game nor the '
                    "pack has that sound, so nothing will play."
                )
            else:
                template = (
                    'Game\'s Name of the event "{effect}" in the clip "{clip}" is "{name}". Neither the game nor the '
                    "pack has that particle, so nothing will show."
                )
            args = {"effect": event.effect, "clip": clip.source, "name": name}
            yield self._for_name(folder, codes.UNKNOWN_NAME(template, args=args, clip=clip.source))

    @cached_property
    def _pack(self) -> PackIndex:
        assert self._files.folder
        disk = Disk.after(self._files)
        return PackIndex(disk.view(self._files.folder), disk, is_lazy=True)

    def _is_known(self, folder: str, name: str) -> bool:
        return name.lower() in game_names.names_in(folder) or self._pack.resolves(folder, name)

    def _unknown_queries(self, molang: str) -> Iterator[str]:
        return game_names.unknown_queries(molang, self._for_mod)

    def _for_query(self, finding: Finding) -> Finding:
        return with_nearest(finding, finding.args["name"], game_names.queries(self._for_mod))

    def _for_name(self, folder: str, finding: Finding) -> Finding:
        return with_nearest(finding, finding.args["name"], self._pack.names_like([folder], finding.args["name"]))
