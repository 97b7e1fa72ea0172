"""What `planharden doctor` tests."""
