"""All that the decisions critic needs."""
