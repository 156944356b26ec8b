"""Projection, rendering, selection and neighbourhoods, in NumPy."""
