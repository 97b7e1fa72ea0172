"""From answers to a report: verifying, merging, ranking and remembering findings."""
