"""Rig from Objects: builds the armature for meshes and Empties that are parented and keyed as objects."""
