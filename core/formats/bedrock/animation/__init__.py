"""Bedrock animation files."""
