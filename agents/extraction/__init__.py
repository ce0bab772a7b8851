"""Filling a grid: each document is read for its row, and each cell is located, judged and compared with its column."""
