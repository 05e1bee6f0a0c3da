"""The file formats, with one folder for each family of formats."""
