"""Sentences, terms and numbers."""
