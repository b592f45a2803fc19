"""Tests of one factor that fit no linear predictor: rank tests and contingency tables."""
