"""Regression estimators that resist outliers."""
