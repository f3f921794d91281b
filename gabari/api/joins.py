"""Join suggestions."""

from gabari.api.holdings import Holdings


class Joins(Holdings):
    pass
