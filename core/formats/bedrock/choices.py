"""The values that the Bedrock settings offer. Enabling the add-on loads this module, so it imports nothing.

Blender stores a choice by its position in the list, so a new one goes at the end.
"""

DISPLAY_CONTEXTS = (
    *("gui", "firstperson_righthand", "firstperson_lefthand", "thirdperson_righthand", "thirdperson_lefthand"),
    *("ground", "fixed", "head", "embedded", "shelf"),
)
"""The places where the game shows a block as an item."""
