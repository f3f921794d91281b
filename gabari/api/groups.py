"""Duplicates and groups."""

from gabari.api.holdings import Holdings


class Groups(Holdings):
    pass
