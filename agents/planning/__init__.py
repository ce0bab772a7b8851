"""Making, approving, running and changing plans."""
