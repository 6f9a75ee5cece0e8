"""Every way in: the CLI, wrap, the hook's entry and the MCP server. All private."""
