"""Events and commands, the database that keeps them, and the link to an engine."""
