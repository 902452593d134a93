"""One module per command, imported only when it runs. Each has `configure` and `run`."""
