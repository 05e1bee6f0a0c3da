"""The tools that change the keys of a clip, and take its markers and settings along."""
