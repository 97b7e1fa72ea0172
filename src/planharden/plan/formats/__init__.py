"""Reads Markdown and HTML into blocks. Other markup is first rewritten as Markdown."""
