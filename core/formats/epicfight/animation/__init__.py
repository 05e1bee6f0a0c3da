"""Writes, plays and checks Epic Fight and TiedUp clips, with their constructors, properties and sub-files."""
