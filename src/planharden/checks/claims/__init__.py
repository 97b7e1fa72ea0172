"""Holds what a plan says is there already against the repository."""
