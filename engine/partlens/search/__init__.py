"""Cached features, the index, ranking and metrics."""
