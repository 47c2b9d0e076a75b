"""Sharing one data directory between processes."""
