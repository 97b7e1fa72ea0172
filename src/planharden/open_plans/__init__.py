"""Holds a plan against other open plans, and against a moving branch."""
