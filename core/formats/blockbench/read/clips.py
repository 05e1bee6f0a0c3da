"""Reads a project's animations as the clips that Bedrock's player and importer take."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ....files.json_node import Node, as_number
from ....model.clip import Loop
from ....molang.key_curves import Slerp
from ....molang.language import Language
from ....molang.lint import syntax_fault
from ....molang.parser import full_name
from ....report import codes
from ....report.templates import listed
from ...bedrock.animation.read import BoneTrack, FileClip
from ...bedrock.animation.settings import Event, EventKind
from ...bedrock.animation.write import CHANNELS
from ...bedrock.merge import MOLANG_FIELDS
from ..choices import ProjectFormat
from ..identity import uuid_for
from .bones import HANDLE, ProjectBone
from .keys import ChannelReader
from .project import Project

EFFECTS = "effects"
LOOPS = {"once": Loop.ONCE, "loop": Loop.LOOP, "hold": Loop.HOLD}
EVENT_KINDS = {"sound": EventKind.SOUND, "particle": EventKind.PARTICLE, "timeline": EventKind.TIMELINE}
_PLACEHOLDER = re.compile(r"^\s*([a-z_][\w.]*)\s*=\s*(.+?)\s*;?\s*$", re.IGNORECASE | re.MULTILINE)
_MOST_LISTED = 5


@dataclass(frozen=True)
class ProjectClip:
    """One animation. The tracks of `clip` are by the names of the project's bones."""

    uuid: str
    clip: FileClip


def clip_uuid(node: Node) -> str:
    """Return the UUID of an animation or a controller, which an old file may lack."""
    return node["uuid"].text("") or uuid_for(node.path)


def animators_of(clip: Node) -> Iterator[tuple[str, Node]]:
    """Yield the key and the object of each animator, in the form that it has from version 3.7 on."""
    for key, animator in (clip["animators"] or clip["bones"]).members():
        yield (
            key,
            replace(animator, value={"keyframes": animator.value}) if isinstance(animator.value, list) else animator,
        )


def bone_of(key: str, animator: Node, project: Project) -> ProjectBone | None:
    """Return the bone that an animator moves. One whose key is no UUID of the project goes by its name."""
    if key in project.bones:
        return project.bones[key]
    names = (key.lower(), animator["name"].text("").lower())
    return next((bone for name in names for bone in project.bones.values() if bone.name.lower() == name), None)


def read_clip(node: Node, project: Project) -> ProjectClip:
    """Return the animation at a node."""
    name = node["name"].text("") or "animation"
    loop = LOOPS.get(str(node["loop"].value), Loop.LOOP if node["loop"].value is True else Loop.ONCE)
    language = Language.GECKOLIB if project.header.format.nearest is ProjectFormat.GECKOLIB else Language.BEDROCK
    shorthands = {name: value for name, value in _placeholders(project).items() if "." not in name}
    reader = ChannelReader(
        name, loop is Loop.LOOP, project.header.has_bedrocks_signs, language, shorthands, project.report
    )
    animators = dict(animators_of(node))
    effects = animators.pop(EFFECTS, Node(None, node.file))
    # The keys of a bone that turns in the model's space are worked out from the JSON of the bones above it.
    needs_json = any(animator["rotation_global"].flag() for animator in animators.values())
    tracks, strays = {}, []
    for key, animator in animators.items():
        bone = bone_of(key, animator, project)
        if bone is None:
            strays += [animator["name"].text(key)] * bool(animator["keyframes"].count())
        elif (key == bone.uuid or bone.uuid not in animators) and (
            track := _track(animator, bone, reader, needs_json, project)
        ):
            tracks[bone.name] = track
    if strays:
        template = 'The clip "{clip}" has keys for groups that the project lacks, so they are left out: {names}.'
        args = {"clip": name, "names": listed(strays, _MOST_LISTED)}
        project.report.add(node.finding(template, codes.UNUSED_TRACK, args=args, remedy="Delete them in Blockbench."))
    clip = FileClip(
        identifier=name,
        node=node,
        loop=loop,
        stated_length=max(node["length"].number(0), 0) or None,
        bones=tracks,
        events=tuple(_events(effects)),
        override_previous_animation=node["override"].flag(),
        molang=dict(_playback_molang(node, name, project)),
        foreign={},
        language=language,
    )
    return ProjectClip(clip_uuid(node), clip)


def placeholders_of(project: Project) -> dict[str, str]:
    """Return the Molang that the project gives to queries and variables in its preview, by their full names."""
    return {name: value for name, value in _placeholders(project).items() if "." in name}


def _placeholders(project: Project) -> dict[str, str]:
    document = project.document
    text = (document["animation_variable_placeholders"] or document["variable_placeholders"]).text("")
    values = {full_name(name): value for name, value in _PLACEHOLDER.findall(text) if not re.match(r"\w+\(", value)}
    for button in document["variable_placeholder_buttons"].items():
        if button["variable"] and as_number(button["value"].value):
            values[full_name(button["variable"].text())] = str(button["value"].value)
    return {name: value for name, value in values.items() if not syntax_fault(value)}


def _track(
    animator: Node, bone: ProjectBone, reader: ChannelReader, needs_json: bool, project: Project
) -> BoneTrack | None:
    by_channel = defaultdict(list)
    for key in animator["keyframes"].items():
        by_channel[key["channel"].text("rotation")].append(key)
    if unknown := sorted(by_channel.keys() - set(CHANNELS)):
        template = 'The clip "{clip}" has keys in channels of a plugin, which are left out: {names}.'
        args = {"clip": reader.clip, "names": listed(unknown)}
        project.report.add(animator.finding(template, codes.KEPT_UNSEEN, args=args))
    slerps = project.header.format.has_meshes and animator["quaternion_interpolation"].flag()
    channels = {}
    for name in ("position",) if bone.type == HANDLE else CHANNELS:
        if name in by_channel:
            slerp = Slerp(tuple(bone.rotation.tolist())) if slerps and name == "rotation" else None
            channels[name] = reader.channel(by_channel[name], name, slerp, needs_json)
    is_global = animator["rotation_global"].flag()
    node = replace(animator, value={name: channel.node.value for name, channel in channels.items()})
    return BoneTrack(node, channels, is_global) if channels or is_global else None


def _playback_molang(node: Node, name: str, project: Project) -> Iterator[tuple[str, str]]:
    for field in MOLANG_FIELDS:
        text = " ".join(str(node[field].value).split()) if node[field] else ""
        if text and (reason := syntax_fault(text)):
            template = 'The "{field}" of the clip "{clip}" is not Molang, so it is left out. {reason}'
            args = {"field": field, "clip": name, "reason": reason}
            project.report.add(node[field].finding(template, codes.ODD_FILE, args=args))
        elif text:
            yield field, text
            if field == "blend_weight" and as_number(text) != 1:
                template = (
                    'The clip "{clip}" has the Blend Weight "{weight}". Its action plays at full strength, but '
                    "Blockbench and the game multiply it by that."
                )
                remedy = "If that is not meant, empty Blend Weight in the clip's settings."
                args = {"clip": name, "weight": text}
                project.report.add(node[field].finding(template, codes.KEPT_UNSEEN, args=args, remedy=remedy))


def _events(effects: Node) -> Iterator[tuple[float, Event]]:
    for key in sorted(effects["keyframes"].items(), key=lambda key: key["time"].number(0)):
        kind = EVENT_KINDS.get(key["channel"].text(""))
        for point in (key["data_points"].items() or [key]) if kind else ():
            assert kind
            time, script = key["time"].number(0), (point["script"] or point["instructions"]).text("")
            if kind is EventKind.TIMELINE:
                yield from (
                    (time, Event(kind, "", (), script=line.strip())) for line in script.splitlines() if line.strip()
                )
            elif effect := point["effect"].text("").strip():
                follows = kind is EventKind.SOUND or point["bind_to_actor"].flag(True)
                locator = point["locator"].text("").strip()
                yield time, Event(kind, "", (), effect, locator, " ".join(script.split()), follows)
