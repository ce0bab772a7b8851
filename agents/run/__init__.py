"""One live run: its folded state, model calls, asks and limits."""
