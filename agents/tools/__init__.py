"""What agents can call. A tool is a function over a `ToolContext`, and knows nothing of runs or graphs."""
