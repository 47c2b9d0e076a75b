"""English vocabulary, as data."""
