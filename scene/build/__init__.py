"""Makes Blender's objects, meshes, materials and keyframes from the types of `core`."""
