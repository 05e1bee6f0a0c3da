"""Exports to Epic Fight and TiedUp."""
