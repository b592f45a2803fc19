"""Batch execution: plans reports from configs, builds them and publishes their files."""
