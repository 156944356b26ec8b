"""Moving data into and out of a project."""
