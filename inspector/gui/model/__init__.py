"""The Model view."""
