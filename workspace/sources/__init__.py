"""What a run may draw on: the user's documents, the passages that were found, and memories."""
