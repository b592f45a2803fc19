"""Building the sample of one analysis from a table."""
