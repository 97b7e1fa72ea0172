"""Finds a plan's goal, steps and files in its blocks."""
