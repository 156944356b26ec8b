"""What is open, selected and shown. Works without a window."""
