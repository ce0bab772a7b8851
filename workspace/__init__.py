"""What is stored: the journal and its events, versioned files, sources and settings, with helpers for text."""
