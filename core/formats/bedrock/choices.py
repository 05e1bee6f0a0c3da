"""The values that the Bedrock settings offer. Enabling the add-on loads this module, so it imports nothing.

Blender stores a choice by its position in the list, so a new one goes at the end.
"""

DISPLAY_CONTEXTS = (
    *("gui", "firstperson_righthand", "firstperson_lefthand", "thirdperson_righthand", "thirdperson_lefthand"),
    *("ground", "fixed", "head", "embedded", "shelf"),
)
"""The places where the game shows a block as an item."""

CONDITIONS = {
    "MOLANG": ("Molang", "not Molang"),
    "MOVING": ("is moving", "stands still"),
    "FINISHED": ("clip finished", "clip not finished"),
    "LASTED": ("has lasted", "has not lasted"),
    "SWING": ("starts a swing", "starts no swing"),
    "BLOW": ("takes a blow", "takes no blow"),
    "ALIVE": ("is alive", "is dead"),
    "RUNNING": ("is running", "is not running"),
    "STILL_RUNNING": ("is still running", "has slowed down"),
    "SNEAKING": ("is sneaking", "is not sneaking"),
    "ON_GROUND": ("is on the ground", "is off the ground"),
    "RISING": ("is rising", "is not rising"),
    "IN_WATER": ("is in water", "is out of water"),
    "SITTING": ("is sitting", "is not sitting"),
    "SLEEPING": ("is sleeping", "is awake"),
    "HAS_TARGET": ("has a target", "has no target"),
    "BABY": ("is a baby", "is an adult"),
    "TAMED": ("is tamed", "is wild"),
    "LEASHED": ("is on a lead", "is not on a lead"),
    "ON_FIRE": ("is on fire", "is not on fire"),
    "FIRST_PERSON": ("is seen in first person", "is seen in third person"),
}
"""The words for each plain condition of a transition, and for its opposite."""
