"""The ways into a coding agent: its plan-mode hook, an MCP server, and setting both up."""
