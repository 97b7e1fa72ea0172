"""Bytes to text, and secrets out of it. Every layer may use these."""
