"""Exports to Bedrock and GeckoLib."""
