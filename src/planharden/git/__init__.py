"""Repository content, through git plumbing. Nothing is checked out, and nothing from a repository is run."""
