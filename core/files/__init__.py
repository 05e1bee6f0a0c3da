"""Reading and writing files: JSON, folders and archives, merging, and writing all files or none."""
