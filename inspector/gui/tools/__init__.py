"""The Tools panel: the list, the form and the answer."""
