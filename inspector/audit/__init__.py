"""Checks what tools do against what they claim."""
