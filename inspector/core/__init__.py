"""`Inspector`, which every front end translates to, and its targets."""
