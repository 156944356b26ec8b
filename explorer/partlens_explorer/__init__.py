"""The Partlens window."""
