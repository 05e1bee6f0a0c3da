"""Arrays, rotations, stacks of transforms and easing curves."""
