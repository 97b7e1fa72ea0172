"""The critics, and what is asked of them."""
