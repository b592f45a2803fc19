"""Arithmetic expressions in a config, for curves and derived columns. None is run as code."""
