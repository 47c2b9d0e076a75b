"""Chinese vocabulary, as data."""
