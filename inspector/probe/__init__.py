"""Drives a page through the experiments whose outcome the audit's rules judge."""
