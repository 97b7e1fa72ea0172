"""What the critics are shown of the repository."""
