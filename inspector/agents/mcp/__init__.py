"""The MCP server: a target's tools, and the inspector's, for any MCP client."""
