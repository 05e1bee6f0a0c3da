"""Pictures of models, drawn without Blender."""
