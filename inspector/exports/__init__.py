"""Converts a recording for other tools and readers."""
