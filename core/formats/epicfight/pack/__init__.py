"""Epic Fight and TiedUp packs."""
