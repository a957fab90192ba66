"""A run, written down for a CI server and for a person."""
