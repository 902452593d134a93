"""Argument parsing and all printing."""
