"""Reads the Bedrock settings of a scene, and holds the starter model and the tools that only Bedrock has."""
