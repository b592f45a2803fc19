"""Renders an analysis to a `Document`, the tree from which every output format is written."""
