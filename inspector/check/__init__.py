"""Proves bugs in a site with no set-up: it probes, shrinks what it finds, and has that recur."""
