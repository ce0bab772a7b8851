"""Each widget draws one thing."""
