"""Taking text out of the memory, its unpushed history and the clone's local state."""
