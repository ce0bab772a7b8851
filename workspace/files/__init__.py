"""The shared folder's files: atomic writes, and every version."""
