"""Blender data to core types and back."""
