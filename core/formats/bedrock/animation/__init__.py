"""Reads, writes and plays the clips of Bedrock and GeckoLib animation files."""
