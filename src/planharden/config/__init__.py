"""What people tell planharden: a repository's configuration and the commands in comments."""
