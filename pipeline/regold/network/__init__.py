"""HTTP, rate limits, usage caps and the chat client."""
