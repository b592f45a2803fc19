"""Chart builders, which return plain data. A family lists its own in `ModelFamily.charts`."""
