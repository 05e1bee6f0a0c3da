"""The rules of the other programs that read projects."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from ...files.json_node import Node, as_number
from ...report import codes
from ...report.findings import Finding
from ...report.templates import listed
from .choices import Reader
from .identity import is_uuid
from .model_formats import GENERIC
from .read.bones import ZERO
from .read.clips import EFFECTS, animators_of
from .read.keys import SMOOTH
from .read.outliner import GROUP, Entry
from .read.project import Project

_LABELS = {Reader.MODEL_ENGINE: "ModelEngine", Reader.BETTER_MODEL: "BetterModel", Reader.FIGURA: "Figura"}
_MODEL_ENGINES_ANGLES = (0, 22.5, 45)
_FOLLOWING_THE_PLAYER = ("Head", "Body", "LeftArm", "RightArm", "LeftLeg", "RightLeg")
_SPECIAL_TEXTURES = ("_e", "_n", "_s")
_MOST_LISTED = 5


def suits_model_engine(angles: Sequence[float]) -> bool:
    """Return whether ModelEngine can turn a cube so: about one axis, by 22.5° or by 45°."""
    return sum(map(bool, angles)) <= 1 and all(round(abs(angle), 2) in _MODEL_ENGINES_ANGLES for angle in angles)


def reader_findings(project: Project, reader: Reader) -> Iterator[Finding]:
    """Yield what a reader will refuse in a project, or show otherwise than Blockbench does."""
    if reader is Reader.ANY:
        return
    label, document = _LABELS[reader], project.document
    if found := [node for node in document["textures"].items() if not node["source"]]:
        template = "{reader} reads only the images that are inside the project, and these are not: {names}."
        remedy = "Save the project with Embed Textures on in Blockbench."
        yield found[0].finding(
            template, codes.READER_DIFFERS, args={"reader": label, "names": _names(found)}, remedy=remedy
        )
    if reader is not Reader.BETTER_MODEL and not project.header.has_bedrocks_signs:
        template = "Releases of {reader} from before Blockbench 5 cannot read this project, which has version 5."
        remedy = "Use a current release, or export into a new file, which has version 4.10."
        yield document.finding(template, codes.READER_DIFFERS, args={"reader": label}, remedy=remedy)
    if reader is Reader.FIGURA:
        yield from _figura(project)
        return
    yield from _server_plugin(project, label)
    yield from _model_engine(project) if reader is Reader.MODEL_ENGINE else _better_model(project)


def _names(nodes: Iterable[Node]) -> str:
    return listed(dict.fromkeys(str(node["name"].value) for node in nodes), _MOST_LISTED)


def _of_type(project: Project, kind: str) -> list[Entry]:
    return [entry for entry in project.entries.values() if entry.type == kind and entry.is_exported]


def _clips_where(project: Project, holds: Callable[[Node, Node, Node], object]) -> list[Node]:
    """Return the clips that have a key for which `holds(clip, animator, key)` is true."""
    return [
        clip
        for clip in project.document["animations"].items()
        if any(
            holds(clip, animator, key)
            for name, animator in animators_of(clip)
            if name != EFFECTS
            for key in animator["keyframes"].items()
        )
    ]


def _server_plugin(project: Project, label: str) -> Iterator[Finding]:
    if found := [entry.node for entry in _of_type(project, "mesh")]:
        template = "{reader} draws only cubes, so it will lack these meshes: {names}."
        remedy = "Rebuild them from cubes. In Blender, Cubify does that."
        yield found[0].finding(
            template, codes.READER_DIFFERS, args={"reader": label, "names": _names(found)}, remedy=remedy
        )
    names = [group.node["name"].text("") for group in _of_type(project, GROUP)]
    if "head" in map(str.lower, names) and not any(name.startswith(("h_", "hi_")) for name in names):
        template = '{reader} lets a bone look at its target only if its name starts with "h_" or "hi_", and none does.'
        remedy = 'To have the head look, rename it to "hi_head".'
        yield project.document.finding(template, codes.READER_NOTE, args={"reader": label}, remedy=remedy)


def _model_engine(project: Project) -> Iterator[Finding]:
    cubes, document = _of_type(project, "cube"), project.document
    if found := [cube.node for cube in cubes if not suits_model_engine(cube.node["rotation"].numbers(3, ZERO))]:
        template = "ModelEngine turns a cube only about one axis, by 22.5° or 45°. These are turned otherwise: {names}."
        remedy = "Import the project and export it with this preset, which gives each a group of its own."
        yield found[0].finding(template, codes.READER_DIFFERS, args={"names": _names(found)}, remedy=remedy)
    hitbox = next((group for group in _of_type(project, GROUP) if group.node["name"].value == "hitbox"), None)
    if hitbox is None:
        template = 'No group is called "hitbox", so ModelEngine will not know the size of the mob.'
        remedy = 'Add a bone "hitbox" at the height of the eyes, with one cube of the size of the mob.'
        yield document.finding(template, codes.READER_NOTE, remedy=remedy)
    elif sum(cube.parent == hitbox.uuid for cube in cubes) != 1:
        template = 'ModelEngine takes the size of a mob from the one cube of "hitbox", which has none or several.'
        yield hitbox.node.finding(template, codes.READER_DIFFERS, remedy="Leave exactly one cube on that bone.")


def _better_model(project: Project) -> Iterator[Finding]:
    groups = [group.node for group in _of_type(project, GROUP)]
    counts = Counter(group["name"].text("") for group in groups)
    if found := [group for group in groups if counts[group["name"].text("")] > 1]:
        template = "BetterModel gives keys to a group by its name, and several groups are called {names}."
        yield found[0].finding(template, codes.READER_DIFFERS, args={"names": _names(found)})
    if found := [entry.node for entry in project.entries.values() if not is_uuid(entry.node["uuid"].text(""))]:
        template = "BetterModel refuses these groups and elements, which lack a real UUID: {names}."
        yield found[0].finding(template, codes.READER_DIFFERS, args={"names": _names(found)})
    if found := _clips_where(project, lambda _clip, _animator, key: key["data_points"].count() > 1):
        template = (
            "BetterModel reads only the first value of a key that jumps, and these clips have such keys: {names}."
        )
        yield found[0].finding(template, codes.READER_DIFFERS, args={"names": _names(found)})
    if found := _clips_where(project, lambda clip, _animator, key: key["time"].number(0) > clip["length"].number(0)):
        template = "BetterModel drops the keys after the end of a clip, and these clips have such keys: {names}."
        yield found[0].finding(template, codes.READER_DIFFERS, args={"names": _names(found)})
    if found := _clips_where(project, _has_another_curve):
        template = "BetterModel draws other curves than Blockbench through the keys of these clips: {names}."
        yield found[0].finding(template, codes.READER_DIFFERS, args={"names": _names(found)})


def _has_another_curve(clip: Node, animator: Node, key: Node) -> bool:
    """BetterModel wraps a smooth curve round the ends of any clip, and never interpolates quaternions."""
    is_smooth = key["interpolation"].value == SMOOTH
    return (is_smooth and clip["loop"].value != "loop") or animator["quaternion_interpolation"].flag()


def _has_an_expression(_clip: Node, _animator: Node, key: Node) -> bool:
    values = (point[axis].value for point in key["data_points"].items() for axis in "xyz")
    return any(str(value or "").strip() and as_number(value) is None for value in values)


def _figura(project: Project) -> Iterator[Finding]:
    document = project.document
    if project.header.format is not GENERIC:
        template = "Figura reads only a Generic Model, and this is a {format} project."
        args = {"format": project.header.format.label}
        yield document.finding(template, codes.READER_DIFFERS, args=args, remedy="Set Format to Generic.")
    if found := [shape.entry.node for shape in project.shapes if None in shape.textures and shape.entry.is_exported]:
        template = "Figura does not draw a face without a texture, and these have such faces: {names}."
        yield found[0].finding(template, codes.READER_DIFFERS, args={"names": _names(found)}, remedy="Texture them.")
    if found := _clips_where(project, _has_an_expression):
        template = "Figura reads an expression as Lua and not as Molang, and these clips have some: {names}."
        yield found[0].finding(template, codes.READER_DIFFERS, args={"names": _names(found)})
    textures = document["textures"].items()
    if found := [node for node in textures if node["name"].text("").removesuffix(".png").endswith(_SPECIAL_TEXTURES)]:
        template = "By the ends of their names, Figura takes these textures for maps of glow, bumps or shine: {names}."
        remedy = "Unless you mean that, rename the image."
        yield found[0].finding(template, codes.READER_NOTE, args={"names": _names(found)}, remedy=remedy)
    groups = (group.node for group in _of_type(project, GROUP))
    if found := [node for node in groups if node["name"].text("").startswith(_FOLLOWING_THE_PLAYER)]:
        template = "By their names, Figura moves these groups with the player, on top of the clips: {names}."
        remedy = "Unless you mean that, rename the bone."
        yield found[0].finding(template, codes.READER_NOTE, args={"names": _names(found)}, remedy=remedy)
