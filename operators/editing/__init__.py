"""The operators that make or change models and clips, whatever the target."""
