"""The workspaces of each kind of collection. Each module has the browser's `LISTING` and an `install(shell)`."""
