"""Editing and running scenarios in the window."""
