"""Blockbench projects. Their groups, cubes and keys follow Bedrock's rules, so this family builds on that one."""
