"""One module per target: read the scene, check, convert and replay."""
