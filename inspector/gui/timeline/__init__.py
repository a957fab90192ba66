"""The Timeline panel: lanes and a table of the same steps."""
