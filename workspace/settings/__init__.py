"""The user's options, keys, folders and caches."""
