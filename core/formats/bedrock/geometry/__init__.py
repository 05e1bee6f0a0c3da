"""Bedrock geometry files."""
