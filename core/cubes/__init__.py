"""Turns meshes into Minecraft's cubes, with their UVs. Every format that has cubes uses this package.

A cuboid is a box that was found in a mesh, in model space. A cube is a cuboid whose sides have been named north, east,
south, west, up and down, so that it has a size and UVs in Minecraft's terms.

`rectangles` and `cuboids` find the cuboids, `classify` assigns them to bones, and `orientation` makes cubes of them.
A module that ends in `_fast` does the same for the common case, on many boxes at once. `unwrap` makes new UVs.
"""
