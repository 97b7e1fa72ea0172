"""What can be done with a plan on this machine, for the commands, the hook and the MCP server alike."""
