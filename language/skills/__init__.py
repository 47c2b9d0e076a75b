"""Procedures, lessons and tools."""
