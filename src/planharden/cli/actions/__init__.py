"""Running under GitHub Actions."""
