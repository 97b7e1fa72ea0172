"""The fixes: where they land, whether they are safe, and what they add up to."""
