"""The private service agent: a planner chooses what to say, and the shop's data supplies the words."""
