"""A queue as one HTML page that needs no other file."""
