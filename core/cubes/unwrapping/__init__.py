"""Lays the sides of cubes out on a texture."""
