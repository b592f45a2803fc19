"""Checks of one parsed submission against one answer key."""
