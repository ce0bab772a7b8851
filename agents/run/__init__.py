"""One live run: its state, jobs, model calls, asks and limits."""
