"""Generalised least squares."""
