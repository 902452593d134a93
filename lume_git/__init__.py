"""A memory that AI agents cannot lose: Markdown in git, guarded by hooks."""

__version__ = "0.1.0"
