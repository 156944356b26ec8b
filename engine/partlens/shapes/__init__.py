"""What is particular to shapes: part mapping, review, palettes and descriptions."""
