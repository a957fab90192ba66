"""Replaying and exporting a recording in the window."""
