"""Searches the interleavings of operators who share one application."""

from inspector.races.declared_access import Access, from_access
from inspector.races.python_model import Model, Operation, explore
from inspector.races.report import Report

__all__ = ["Access", "Model", "Operation", "Report", "explore", "from_access"]
