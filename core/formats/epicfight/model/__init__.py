"""Writes Epic Fight armatures, skinned meshes and cloth, and describes the built-in biped."""
