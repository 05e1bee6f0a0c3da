"""The panels and sections for Epic Fight and TiedUp."""
