"""Turns what a page reports into the recording's events."""
