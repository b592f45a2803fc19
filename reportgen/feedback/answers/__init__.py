"""The answer key: the assigned model, and the other models that a student may have fitted."""
