"""Keeps fitted clips and baked textures between exports, each under a digest of all that it depends on.

An entry is never updated. When an input changes, so does the key, and the old entry is dropped once room is needed.
"""
