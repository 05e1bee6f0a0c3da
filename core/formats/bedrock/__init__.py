"""Bedrock and GeckoLib files."""
