"""The command line. It translates to the core, and holds no logic of its own."""
