"""The tour: a captioned scenario, presented in the window."""
