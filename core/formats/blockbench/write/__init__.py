"""Writes a new project, or merges a model into the project that is there."""
