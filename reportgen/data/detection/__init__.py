"""Locating the table in a sheet or text file: its header, footer and layout."""
