"""Generalised linear models: what the logistic, count and gamma families share."""
