"""A grid: a table whose cells are filled from documents, each with its evidence. It is built from the journal."""
