"""Records, topics and the gate policy. Nothing here does I/O."""
