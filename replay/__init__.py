"""Work that reads history again: projecting, rebuilding, verifying, re-judging."""
