"""Answers a person who speaks to the reviewer."""
