"""Findings, their codes, and the report that collects them."""
