"""The player animations of Player Animation Library and Emotecraft."""
