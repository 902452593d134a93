"""The rules, over a staged change or a stretch of history. Only reads."""
