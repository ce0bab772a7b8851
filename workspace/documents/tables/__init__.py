"""Tables: finding them in a grid of cells, typing their columns, and charting and querying them."""
