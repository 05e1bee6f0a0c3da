"""The steps of an export for move sets, mobs and armour, and the tools that need a clip's sampled motion."""
