"""Epic Fight and TiedUp clips."""
