"""Turns the critics' answers into findings."""
