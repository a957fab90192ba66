"""Drives Chromium. The only package that imports Playwright."""
