"""The Textual app: draws events, sends commands."""
