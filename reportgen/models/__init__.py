"""The model families: each fits a sample and returns a subclass of `base.ModelFit`."""
