"""One self-contained HTML page of the whole memory."""
