"""Bringing files and charts up to date with their sources."""
