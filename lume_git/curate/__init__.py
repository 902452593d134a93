"""Facts, proposals and their review, dreams and rituals."""
