"""Reads a model's node trees as state graphs, and builds node trees from graphs."""
