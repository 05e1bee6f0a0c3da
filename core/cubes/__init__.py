"""Meshes as Minecraft's cubes, with their UVs. Every format that has cubes uses this."""
