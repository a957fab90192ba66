"""The types that every other package shares. No I/O."""
