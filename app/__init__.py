"""The client, where everything is wired together, and the ways in to it."""
