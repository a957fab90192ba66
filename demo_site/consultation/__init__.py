"""The storefront's consultation service. Nothing in this package is served to a browser."""
