"""Converting cell text to numbers, dates, levels, labels and units."""
