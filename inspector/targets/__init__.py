"""Turns what a user typed into something to open."""
