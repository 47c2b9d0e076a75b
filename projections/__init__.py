"""The three stores, each filled from the decisions journal alone."""
