"""The search on a real page."""
