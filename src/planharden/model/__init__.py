"""Calling a model, whoever serves it."""
