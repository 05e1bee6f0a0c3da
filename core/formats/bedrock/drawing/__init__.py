"""Draws an entity or an attachable through the simulation.

`choice` finds the entity that a preview is about, and `recorder` runs it. `figure` turns each frame into surfaces, with
the pictures and materials of a `wardrobe`. `stand_in` has the armour for packs that lack the game's.
"""
