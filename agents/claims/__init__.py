"""Finding the claims that agents wrote and the evidence for each, and reporting what came of checking them."""
