"""One manifest, played in a page over either transport or as a Python app."""
