"""Lets a finding keep its id and its state as the text changes."""
