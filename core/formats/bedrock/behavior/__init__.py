"""The files of a behaviour pack that make a mob, an item or a block exist, and the check of such a pack."""
