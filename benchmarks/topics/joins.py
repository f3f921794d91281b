"""Join suggestions."""

TABLES = []
