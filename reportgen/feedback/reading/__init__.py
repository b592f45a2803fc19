"""Conversion of exported submission files to text, split into prose, code and output."""
