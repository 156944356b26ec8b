"""Looking after projects and the installation."""
