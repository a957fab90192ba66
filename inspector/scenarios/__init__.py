"""Scenario files: their format, running them, and reporting on a run."""
