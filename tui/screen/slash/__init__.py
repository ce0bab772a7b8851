"""Slash commands, and what else the person types. Each `slash_` method is a command; its docstring is its help."""
