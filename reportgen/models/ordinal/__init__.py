"""Ordinal regression with proportional odds."""
