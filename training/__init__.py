"""Rebuilds the reader and the verifier: `python -m training`."""
