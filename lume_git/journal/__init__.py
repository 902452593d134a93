"""Periods, layouts, merging and every stored record. Pure: no files, clock or git."""
