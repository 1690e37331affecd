"""The `manet` command: thin wrappers over the Python interface."""
