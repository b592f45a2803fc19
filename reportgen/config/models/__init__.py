"""The options that each model family accepts under the `model` key."""
