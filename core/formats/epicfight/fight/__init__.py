"""Plays the clips of a pack as the game would chain them in a fight."""
