"""The context of a waking agent: what could go in, what does, and the budget that decides."""
