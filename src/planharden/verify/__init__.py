"""Compares a change with its plan."""
