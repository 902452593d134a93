"""Prompt in, checked text out."""
