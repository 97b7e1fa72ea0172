"""What is read from GitHub and git."""
