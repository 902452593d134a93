"""Search: what can be found, its index, how a question is read, and how hits are ranked."""
