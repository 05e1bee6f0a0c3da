"""Models and clips as plain data. Nothing here knows a file format."""
