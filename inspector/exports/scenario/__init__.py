"""Writes a scenario from a recording."""
