"""Phrases and score editions."""

TABLES = []
