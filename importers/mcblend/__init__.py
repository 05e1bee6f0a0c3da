"""Converts the Mcblend project in the open file."""
