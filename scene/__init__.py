"""Everything that touches Blender's data.

`read` turns the scene into the types of `core`, and `build` turns those types into objects and keyframes. Exporters
read the scene through `rig.Rig`. `settings` holds what Blockrig stores in a .blend file, and `tools` edits a model.
"""
