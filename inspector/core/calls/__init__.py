"""Follows a page's tools and the calls to them."""
