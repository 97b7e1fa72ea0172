"""Measures reviews against plans whose defects are known."""
