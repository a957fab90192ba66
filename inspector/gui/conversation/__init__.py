"""The Conversation panel: the threads that a site declares."""
