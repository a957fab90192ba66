"""The tour of the product, which the inspector finds through an entry point."""

from pathlib import Path

FILE = Path(__file__).with_name("tour.yaml")
