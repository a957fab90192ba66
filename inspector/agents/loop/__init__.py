"""Lets a model use a page's tools, through any OpenAI-compatible endpoint."""
