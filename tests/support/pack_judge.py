"""Says what the game would see differently in two states of a resource pack. It shares no code with the add-on."""

import json
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from . import bedrock_game, normalising, round_trips
from .packs import pixels

IMAGES = (".tga", ".png", ".jpg")
CHANNELS = ("rotation", "position", "scale")
# An import and an export may each be off by the tolerance.
DEGREES, PIXELS = 1.0, 0.5
PLAYBACK_DEFAULTS = {"loop": False, "override_previous_animation": False}


def files_in(folder):
    """The bytes of each file that the game reads, by its name."""
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in paths.items() if not name.startswith(".") and ".bak" not in name}


@cache
def _parsed(content):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "file").write_bytes(content)
        try:
            return normalising.load(Path(folder, "file"))
        except ValueError:
            return content


def _defined_in(files):
    """Every value that each (kind, identifier) has in the pack. Any other file is its own identifier."""
    defined = defaultdict(list)
    for name in sorted(files, key=lambda name: (Path(name).suffix != ".tga", Path(name).suffix != ".png", name)):
        folder, suffix = name.partition("/")[0], Path(name).suffix.lower()
        document = _parsed(files[name]) if suffix in (".json", ".material") else files[name]
        if suffix in IMAGES:
            defined["texture", name.lower().removesuffix(suffix)].append((suffix, document))
        elif not isinstance(document, dict):
            defined["file", name].append(document)
        elif folder == "models":
            for identifier, parent, geometry in normalising.geometries_in(document):
                defined["geometry", identifier.lower()].append((parent.lower(), geometry))
        elif folder == "animations":
            for identifier, clip in document.get("animations", {}).items():
                defined["clip", identifier.lower()].append(clip)
        else:
            defined["file", name].append(document)
    return defined


def differences(before, after, geometry_id):
    """Yield a line for each change between two results of `files_in`. Clips play on the geometry `geometry_id`."""
    old, new = _defined_in(before), _defined_in(after)
    libraries = [{name: each[-1] for (kind, name), each in side.items() if kind == "geometry"} for side in (old, new)]
    for key in sorted(old.keys() | new.keys()):
        kind, name = key
        was, now = old.get(key, []), new.get(key, [])
        faults = []
        if len(was) != len(now):
            faults = [f"defined {len(was)} times, and now {len(now)} times"]
        elif kind == "geometry":
            # One that is written as before can still inherit from one that is not.
            if was != now or (was[-1][0] and _lineage(name, libraries[0]) != _lineage(name, libraries[1])):
                faults = _geometry_faults(name, *libraries)
        elif was == now:
            continue
        elif kind == "clip":
            # Without the geometry, a clip's channels must be spelled as before.
            model = libraries[0].get(geometry_id.lower(), ("", {}))
            figure = normalising.plain(*model, libraries[0])
            faults = [fault for pair in zip(was, now, strict=True) for fault in _clip_faults(*pair, figure)]
        elif kind != "texture" or not np.array_equal(_pixels_of(*was[0]), _pixels_of(*now[0])):
            faults = ["changed"]
        yield from (f"{kind} {name}: {fault}" for fault in faults)


def _pixels_of(suffix, content):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"texture{suffix}").write_bytes(content)
        return pixels(Path(folder, f"texture{suffix}"))


def _lineage(name, library):
    return [library[name], *_lineage(library[name][0], library)] if name in library else []


def _geometry_faults(name, old_library, new_library):
    try:
        old, new = (normalising.plain(*library[name], library) for library in (old_library, new_library))
    except KeyError as missing:
        yield f"inherits from {missing}, which the pack lacks"
        return
    if (miss := round_trips.face_mismatch(old, new)) > 0.01:
        yield f"a face is off by {miss:.3g} px or texels"
    old_facts, new_facts = _facts(name, old_library), _facts(name, new_library)
    for key in sorted(old_facts.keys() | new_facts.keys()):
        if not _is_close(old_facts.get(key), new_facts.get(key)):
            yield f"{key} was {old_facts.get(key)}, and is {new_facts.get(key)}"[:200]


def _facts(name, library):
    """All that a geometry says apart from its cubes, with what it inherits. Its bounds only say when it is culled."""
    parent, geometry = library[name]
    facts = _facts(parent, library) if parent else {"width": 64, "height": 64}
    for side in ("width", "height"):
        facts[side] = geometry.get("description", {}).get(
            f"texture_{side}", geometry.get(f"texture{side}", facts[side])
        )
    for bone in geometry.get("bones", ()):
        own = bone["name"].lower()
        facts.setdefault(f"{own} pivot", [0, 0, 0])
        facts.setdefault(f"{own} rotation", [0, 0, 0])
        for field in ("pivot", "rotation", "binding", "texture_meshes"):
            if bone.get(field):
                facts[f"{own} {field}"] = bone[field]
        if bone.get("parent"):
            facts[f"{own} parent"] = bone["parent"].lower()
        if mesh := bone.get("poly_mesh"):
            facts[f"{own} mesh"] = sorted({tuple(np.round(point, 2)) for point in mesh.get("positions", ())})
        for locator, place in bone.get("locators", {}).items():
            place = place if isinstance(place, dict) else {"offset": place}
            turn = bedrock_game.turned(place.get("rotation", (0, 0, 0)))
            facts[f"{own} locator {locator.lower()}"] = [*place.get("offset", (0, 0, 0)), *turn.ravel()]
    return facts


def _is_close(old, new):
    try:
        return old == new or (np.shape(old) == np.shape(new) and np.allclose(old, new, atol=0.01))
    except (TypeError, ValueError):
        return False


def _is_numeric(channel):
    if isinstance(channel, dict):
        return all(_is_numeric(each) for key, each in channel.items() if key != "lerp_mode")
    if isinstance(channel, list):
        return all(map(_is_numeric, channel))
    return not isinstance(channel, str) or channel.lstrip("-").replace(".", "", 1).isdigit()


def _length_of(clip):
    channels = [each for track in clip.get("bones", {}).values() for name, each in track.items() if name in CHANNELS]
    stamps = [float(stamp) for each in channels if isinstance(each, dict) for stamp in each if stamp[0].isdigit()]
    return clip.get("animation_length", max(stamps, default=0))


def _settings_of(clip):
    """A clip's fields other than its tracks and its length, in one spelling."""
    fields = PLAYBACK_DEFAULTS | {key: clip[key] for key in clip if key not in ("bones", "animation_length")}
    for key in ("sound_effects", "particle_effects", "timeline"):
        events = fields.pop(key, {}).items()
        listed = {round(float(stamp), 3): each if isinstance(each, list) else [each] for stamp, each in events}
        fields[key] = json.dumps(sorted(listed.items()), sort_keys=True)
    return {key: str(value).strip().removesuffix(".0").lower() for key, value in fields.items()}


def _clip_faults(old, new, figure):
    old_settings, new_settings = _settings_of(old), _settings_of(new)
    for key in old_settings.keys() | new_settings.keys():
        if old_settings.get(key) != new_settings.get(key):
            yield f"{key} was {old_settings.get(key)}, and is {new_settings.get(key)}"[:200]
    if abs(_length_of(old) - _length_of(new)) > 1e-3:
        yield f"its length was {_length_of(old)}, and is {_length_of(new)}"

    names = {bone["name"].lower(): bone["name"] for bone in figure["bones"]}
    numeric, verbatim = [], []
    for clip in (old, new):
        numeric.append({"bones": defaultdict(dict)})
        verbatim.append({})
        for bone, track in clip.get("bones", {}).items():
            for name, channel in track.items():
                if bone.lower() in names and name in CHANNELS and _is_numeric(channel):
                    numeric[-1]["bones"][names[bone.lower()]][name] = channel
                else:
                    verbatim[-1][bone.lower(), name] = channel
    for key in sorted(verbatim[0].keys() | verbatim[1].keys()):
        if verbatim[0].get(key) != verbatim[1].get(key):
            yield f"{key} was {verbatim[0].get(key)}, and is {verbatim[1].get(key)}"[:200]
    yield from _motion_faults(numeric, _length_of(old), figure)


def _motion_faults(numeric, length, figure):
    steps = round_trips.steps_of(numeric[0])
    times = np.random.default_rng(3).uniform(0, length, 20) if length else [0.0]
    pivots = {bone["name"]: [*bone["pivot"], 1] for bone in figure["bones"]}
    for time in (time for time in times if not any(-1e-4 < step - time < 1e-3 for step in steps)):
        was, now = (bedrock_game.bone_matrices(figure, clip, time) for clip in numeric)
        for bone, pivot in pivots.items():
            size = max(np.linalg.norm(was[bone][:3, :3], 2), 1)
            turn = np.degrees(np.linalg.norm((was[bone] - now[bone])[:3, :3], 2) / size)
            move = np.linalg.norm((was[bone] - now[bone]) @ pivot)
            if turn > DEGREES or move > PIXELS:
                yield f"{bone} is off by {turn:.2f}° and {move:.2f} px at {time:.3f} s"
                return
