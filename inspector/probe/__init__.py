"""Makes the calls that the behaviour rules judge."""
