"""Governed long-term memory for AI agents."""
