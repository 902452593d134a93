"""The ways in for agents: Claude Code hooks, the MCP server, the memory-tool backend."""
