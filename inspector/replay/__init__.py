"""Runs a recording again, and says where the new run parts from it."""
