"""The settings of the Retarget panel."""

from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Object, PropertyGroup


class BlockrigBonePair(PropertyGroup):
    """One row of a bone map. Its `name` is the part of a humanoid, or empty for any other pair."""

    source: StringProperty(name="From", description="The bone of the source")
    target: StringProperty(name="To", description="The bone of this model that is to move like it")


class BlockrigRetargeting(PropertyGroup):
    """Where a model takes clips from, and how."""

    source: PointerProperty(name="Source", description="The armature whose clips this model is to get", type=Object)
    in_place: BoolProperty(name="In Place", description="Take the travel out, for clips that the game moves along")
    pairs: CollectionProperty(type=BlockrigBonePair)
    active_pair: IntProperty(name="Pair", description="Select a pair to change its bones")


CLASSES = (BlockrigBonePair, BlockrigRetargeting)
