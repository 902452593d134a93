"""A whole close, step by step: ladder, index, curation, notice."""
