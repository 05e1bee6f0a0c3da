"""Formats and mathematics. Uses numpy and the standard library, never Blender."""
