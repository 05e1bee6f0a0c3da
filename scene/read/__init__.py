"""Reads Blender's data into the types of `core`."""
