"""The MCP server. Importing `mcp` takes most of a second, so only `suspect mcp` imports this."""
