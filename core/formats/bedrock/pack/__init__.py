"""Bedrock resource packs and behaviour packs."""
