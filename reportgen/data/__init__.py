"""Reading a data file into a table, and building the sample of one analysis from it."""
