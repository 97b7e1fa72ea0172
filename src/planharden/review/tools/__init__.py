"""Answers a reviewer's tool calls from the repository."""
