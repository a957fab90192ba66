"""The parts that panels are made of. All of them show text from a page as plain text."""
