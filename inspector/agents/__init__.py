"""Lets agents in: the MCP server, a model in the loop, and evals."""
