"""The append-only log, its redaction, and the state at any point in it."""
