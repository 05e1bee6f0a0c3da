"""One module per source: from a file to core types to the scene."""
