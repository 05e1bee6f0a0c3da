"""A toy format: the heads of the bones, and how far the first bone travels in each clip. It is one JSON file."""
