"""What the selected step did: Changes, State and Parity."""
