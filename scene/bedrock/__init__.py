"""The Bedrock settings of a scene, and the starters and tools that only Bedrock has."""
