"""Serving the open page to an MCP client, with a person watching."""
