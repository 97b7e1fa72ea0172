"""The use cases. They reach the outside world through ports only."""
