"""Claude Code: its settings, and what lume does at each of its events."""
