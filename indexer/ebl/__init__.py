"""The electronic Babylonian Library: its records, its names and its public API."""
