"""Imports Bedrock and GeckoLib files."""
