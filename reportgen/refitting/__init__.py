"""Analyses that refit the model: sensitivity, remedies, model comparison and unused columns."""
