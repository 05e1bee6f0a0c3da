"""The modelling tools. Each takes objects, changes them, and returns what it has to say as findings."""
