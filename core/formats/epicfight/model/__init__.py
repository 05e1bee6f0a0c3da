"""Epic Fight armatures, meshes and cloth."""
