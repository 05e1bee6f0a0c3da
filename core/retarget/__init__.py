"""Carries motion from one rig to another. Poses go in and come out as arrays."""
