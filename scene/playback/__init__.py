"""Decides what plays in a clip, so that it depends neither on the other clips nor on the one that was played last.

`ownership` tells which model an action is for, and `partners` what the data-blocks that move the armature play along
with it. `cycles` finds the frames after which it repeats, and `resting` the values of whatever it does not key.
"""
