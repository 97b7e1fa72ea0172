"""Reads Markdown and HTML into blocks."""
