"""How an imported entity opens: its opening pose, and the parts that the game does not draw on it.

The pose is no action, so it is no clip. Each bone that it moves stores it, as does each layer that needs its own.
"""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object
from mathutils import Quaternion

from . import settings
from .armatures import pose_bones, scene_of

_LOCATION, _ROTATION, _SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
_AT_REST = (0, 0, 0, 1, 0, 0, 0, 1, 1, 1)
_NEGLIGIBLE = 1e-5


def show_pose(armature: Object) -> None:
    """Give the model its opening pose. An active action would overwrite it."""
    for owner, values in _stored_poses(armature):
        for channel in (_LOCATION, _ROTATION, _SCALE):
            _set_channel(owner, channel, values)
    settings.of_model(armature).is_in_opening_pose = True


def clear_pose(armature: Object) -> None:
    """If the model is in its opening pose, put each location, rotation and scale that this moves at rest."""
    stored = settings.of_model(armature)
    if not stored.is_in_opening_pose:
        return
    for owner, values in _stored_poses(armature):
        for channel in (_LOCATION, _ROTATION, _SCALE):
            if not _are_close(values[channel], _AT_REST[channel]):
                _set_channel(owner, channel, _AT_REST)
    stored.is_in_opening_pose = False
    # An action that is active already must put its own values back.
    armature.update_tag(refresh={"TIME"})


def is_as_opened(bone: Any, name: str) -> bool:
    """Return whether a pose bone's transform property, such as "location", still has its value of the opening pose."""
    if not settings.of_model(bone.id_data).is_in_opening_pose:
        return False
    values = settings.of_bone(bone.bone).opening_pose[:]
    if name in ("location", "scale"):
        return _are_close(getattr(bone, name), values[_LOCATION if name == "location" else _SCALE])
    # A quaternion and its negative are the same rotation.
    rotation = _rotation_of(bone)
    return _are_close(rotation, values[_ROTATION]) or _are_close(-rotation, values[_ROTATION])


def show_hidden_parts(armature: Object, show: bool) -> None:
    """Show or hide the objects of the model's collection of hidden parts, in the viewport and in renders."""
    collection = settings.of_model(armature).hidden_parts
    if collection is None:
        return
    collection.hide_render = not show
    for view_layer in scene_of(armature).view_layers:
        view_layer.update()
        for obj in set(view_layer.objects).intersection(collection.all_objects):
            obj.hide_set(not show, view_layer=view_layer)


def _stored_poses(armature: Object) -> Iterator[tuple[Any, tuple[float, ...]]]:
    """Yield each pose bone and each object of a layer that the opening pose moves, with the stored values."""
    layers = settings.of_model(armature).layers
    owners: list[tuple[Any, Any]] = [(bone, settings.of_bone(bone.bone)) for bone in pose_bones(armature)]
    if layers:
        owners += [(obj, settings.of_object(obj)) for obj in layers.objects]
    for owner, stored in owners:
        if stored.is_property_set("opening_pose"):
            yield owner, stored.opening_pose[:]


def store_pose(stored: Any, location: Any, rotation: Quaternion, scale: Any) -> None:
    """Store the opening pose in the settings of a bone or an object, unless it is the rest pose."""
    values = (*location, *rotation[:], *scale)
    if not _are_close(values, _AT_REST):
        stored.opening_pose = values


def _set_channel(owner: Any, channel: slice, values: tuple[float, ...]) -> None:
    if channel == _LOCATION:
        owner.location = values[channel]
    elif channel == _SCALE:
        owner.scale = values[channel]
    elif owner.rotation_mode == "QUATERNION":
        owner.rotation_quaternion = values[channel]
    elif owner.rotation_mode == "AXIS_ANGLE":
        axis, angle = Quaternion(values[channel]).to_axis_angle()
        owner.rotation_axis_angle = (angle, *axis[:]) if angle else (0, 0, 1, 0)
    else:
        owner.rotation_euler = Quaternion(values[channel]).to_euler(owner.rotation_mode)


def _rotation_of(bone: Any) -> Any:
    if bone.rotation_mode == "QUATERNION":
        return bone.rotation_quaternion
    if bone.rotation_mode == "AXIS_ANGLE":
        angle, *axis = bone.rotation_axis_angle
        return Quaternion(axis, angle)
    return bone.rotation_euler.to_quaternion()


def _are_close(first: Any, second: Any) -> bool:
    return all(abs(one - other) <= _NEGLIGIBLE for one, other in zip(first, second, strict=True))
