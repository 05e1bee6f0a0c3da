"""Reads a project of any version. Points and angles come out in the axes of a Bedrock file."""
