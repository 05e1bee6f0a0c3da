"""Approximates any mesh with few cuboids."""
