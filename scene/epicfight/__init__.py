"""Reads the stored Epic Fight and TiedUp settings, and builds the biped starter."""
