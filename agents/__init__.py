"""The engine: graphs, the model client, tools, teams and prompts."""
