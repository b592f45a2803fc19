"""Figures: `charts` builds their data, and `rendering` draws it."""
