from recall.adapters._base.installation import Client, mcp_servers_json

CLIENT = Client("Cline", "cline_mcp_settings.json (MCP Servers, Configure)", mcp_servers_json)
