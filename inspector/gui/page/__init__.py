"""The Page panel: the page live, or as it was."""
