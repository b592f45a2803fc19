"""The linear model, by ordinary least squares."""
