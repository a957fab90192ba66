"""Drives a page in a browser."""
