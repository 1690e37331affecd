"""The client, and what `manet serve` starts."""
