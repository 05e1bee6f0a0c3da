"""Finds the files of an Epic Fight or TiedUp pack, and edits TiedUp's item files."""
