"""Epic Fight and TiedUp files."""
