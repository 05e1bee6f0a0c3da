"""Reads, writes and measures the models in Bedrock and GeckoLib geometry files."""
