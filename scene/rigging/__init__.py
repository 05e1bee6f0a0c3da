"""Tools that build or change a whole rig: Rig from Objects, and Turn Around."""
