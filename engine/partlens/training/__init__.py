"""One training loop, and one task for each kind of collection."""
