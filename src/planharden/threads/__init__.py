"""Brings one pull request or issue up to date. Start at update.py."""
