"""The model, through the OpenAI SDK: OpenAI, Azure, and other servers that speak that protocol."""
