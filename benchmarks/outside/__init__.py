"""Real outside agents in a mixed team, on a scripted model."""
