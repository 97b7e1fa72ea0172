"""Registering the App."""
