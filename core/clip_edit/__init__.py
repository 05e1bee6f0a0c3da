"""The mathematics of the clip tools."""
