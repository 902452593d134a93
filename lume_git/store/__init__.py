"""The one transaction that changes the repo, and what is built on it."""
