"""The additive model: a penalised spline for each smooth term, with normal errors."""
