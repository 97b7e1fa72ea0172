"""What is remembered between jobs, in SQL."""
