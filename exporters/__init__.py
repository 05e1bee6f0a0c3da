"""Exports a model: `pipeline` has the steps of every export, and each folder has one family's exporter."""
