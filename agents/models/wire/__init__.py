"""Requests and replies as servers and models write them."""
