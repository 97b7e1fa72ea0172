"""Reviews implementation plans before they are built."""
