"""The durable queue, and what its jobs do."""
