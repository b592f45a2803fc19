"""Extraction of numbers, statistics and model formulas from a structured text."""
