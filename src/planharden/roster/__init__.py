"""Who should build a plan."""
