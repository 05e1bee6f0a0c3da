"""Molang, the expression language of Bedrock and GeckoLib: its parser, its evaluator, and channels that use it."""
