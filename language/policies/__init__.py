"""Routines and their conditions."""
