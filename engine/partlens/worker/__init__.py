"""The engine process and its typed requests."""
