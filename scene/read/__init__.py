"""Reads Blender's data into the types of `core`, and leaves the scene as it was.

`model` reads a model at rest, `clips` reads a clip's frame range and settings, and `poses` samples its motion. A
module whose name ends in `_fast` is a fast path: it computes with numpy what Blender would otherwise evaluate, and is
used only where the two agree.

Three spaces are used. World space is Blender's. Armature space is the armature object's own. Model space is what gets
exported: it has Blender's axes, one unit is one block, and its origin is normally the armature's.
"""
