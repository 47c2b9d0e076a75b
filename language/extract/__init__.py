"""From an event to its candidates."""
