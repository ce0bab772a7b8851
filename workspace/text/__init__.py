"""Decoding, counting and wording text, and reading its numbers."""
