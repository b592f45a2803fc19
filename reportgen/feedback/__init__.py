"""Checking a class's write-ups against the data: reading, judging, marking and the pages."""
