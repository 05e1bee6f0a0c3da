"""The panels and sections for Bedrock and GeckoLib."""
