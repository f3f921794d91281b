"""Texts as flat arrays, runs of signs as keys, and the compiled loops that work on them."""
