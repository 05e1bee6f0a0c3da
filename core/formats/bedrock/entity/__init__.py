"""Client entities and attachables, which tie a model, its textures and its clips together."""
