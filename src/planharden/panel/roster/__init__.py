"""Who should build a plan: a row of the matching table for each step, and a name for each role."""
