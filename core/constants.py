"""Limits and defaults that the settings need too. Enabling the add-on loads this module, so it imports nothing."""

DEFAULT_TOLERANCE = 0.5
"""How many degrees a bone may differ from Blender's pose. Its points may differ by half as many pixels."""
TOLERANCE_RANGE = (0.001, 90.0)
"""The smallest and the largest tolerance that can be set, in degrees."""
LARGEST_TEXTURE = 16384
"""The longest side of a texture, in texels or in pixels."""
