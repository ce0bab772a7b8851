"""teamroom on requests that other people wrote, beside the same model called bare."""
