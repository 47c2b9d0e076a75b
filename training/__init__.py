"""Rebuilds the heads' weights from the corpus: `python -m training`."""
