"""Linear and generalised mixed models, with any number of nested or crossed groupings."""
