"""What lasts: the journal, its events, versioned files, sources and text counts."""
