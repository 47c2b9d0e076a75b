"""What the process that owns a data directory runs, and its handler for each call."""
