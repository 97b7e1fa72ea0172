"""What is stored. Field names and defaults here never change."""
