"""Sets up the skill, the MCP server and the hook, and takes them out again."""
