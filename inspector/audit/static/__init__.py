"""Rules that read what a page declares, and call nothing."""
