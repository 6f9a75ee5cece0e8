from recall.adapters._base.installation import Client, mcp_servers_json

CLIENT = Client(
    "Cursor", "~/.cursor/mcp.json, or a project's .cursor/mcp.json", mcp_servers_json, "${workspaceFolder}"
)
