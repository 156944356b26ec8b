"""The panels for looking at landmarks and correcting their concepts."""
