"""The bars around the views: the header, the banners and the status line."""
