"""Finds out what a model's materials render, and bakes that into a texture where no image holds it already.

`graph` follows links between shader nodes, `surface` reduces a material to a colour and an alpha, and `shadings` sums
up what those depend on. `mesh_inputs` reads that from the meshes while the model is read. `paint` then decides what
to ship, and has `cycles` bake the copies that `emitters` makes of the materials.
"""
