"""Molang, the expression language of Bedrock packs."""
