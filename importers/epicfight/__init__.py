"""Imports Epic Fight and TiedUp files."""
