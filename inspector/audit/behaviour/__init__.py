"""Rules that read what calls did. Where the evidence leaves room for doubt, they give no verdict."""
