"""Plays a model's exported behaviour in the viewport.

The live view writes to no data-block. `run` steps the simulation of the exported pack with the user's `controls`,
`figure` poses the exported geometry, and `viewport` paints that over the 3D view. So there is nothing that could be
saved, undone, keyed or exported, and no constraint that could apply twice. Only `bake` changes the scene.
"""
