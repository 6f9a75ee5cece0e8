"""What a user can ask for, shared by the CLI, the MCP server and the web page. All private."""
