"""Merging with a remote."""
