"""Explains what keeps a page's tools from an agent."""
