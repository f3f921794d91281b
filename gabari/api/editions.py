"""Phrases and score editions."""

from gabari.api.holdings import Holdings


class Editions(Holdings):
    pass
