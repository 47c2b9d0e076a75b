"""The match stage, and how each kind of claim finds its identity or its targets."""
