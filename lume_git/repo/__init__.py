"""An opened memory repo: its settings, clock, days and local state."""
