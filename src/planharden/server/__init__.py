"""The GitHub App: the webhook and the jobs behind it."""
