"""Brings files into the scene. `pipeline` has the steps of every import, and each family of formats has a folder."""
