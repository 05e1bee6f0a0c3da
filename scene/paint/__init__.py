"""Reads Blender's images as the games need them, and how materials use their alpha. The painting tools are here too."""
