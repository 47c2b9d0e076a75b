"""Importers: the files and message lists that people really have, read as events."""
