"""Recorded provider traffic, replayed into whole runs."""
