"""Scenes to test with, and second opinions that share no code with the add-on."""
