"""From a moving rig to few linear keys with a measured error, for any target."""
