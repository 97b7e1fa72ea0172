"""The model, through the Anthropic SDK."""
