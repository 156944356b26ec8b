"""The generated demo project."""
