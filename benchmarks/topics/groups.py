"""All pairs, and groups."""

TABLES = []
