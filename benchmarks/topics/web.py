"""The workbench in the browser."""

TABLES = []
