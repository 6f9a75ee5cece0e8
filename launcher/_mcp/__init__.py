"""The MCP server: its tools, its transports, and the one that wraps share."""
