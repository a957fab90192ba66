"""A check's report in the formats that people and services read."""
