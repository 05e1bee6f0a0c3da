"""Turns a model's clips into Bedrock or GeckoLib animations."""
