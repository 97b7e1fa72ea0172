"""What the adapters provide, and its types."""
