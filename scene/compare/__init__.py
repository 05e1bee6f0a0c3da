"""Compares the scene with the model that is exported from it.

`changes` finds whatever changes over time and is carried by no bone. It leaves out what `suspects` proves unable to
change, lets `frames` choose when to look, and reads the scene through `shapes` and `materials`. `loose_meshes` finds
the meshes that look like a part of the model, but are not attached to it.
"""
