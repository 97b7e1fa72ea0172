"""From a path as a plan writes it to a file in the repository."""
