"""A reader for each kind of file. Each function here takes a file's bytes and name, and returns a Document."""
