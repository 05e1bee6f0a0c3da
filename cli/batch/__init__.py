"""Exporting many files: finding them, running worker processes, and writing their results in order."""
