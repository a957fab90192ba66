"""Runs the evals.json files of the WebMCP evals tool."""
