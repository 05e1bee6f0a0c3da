"""Chooses which samples of a clip become keys. `core.motion` explains the words."""
