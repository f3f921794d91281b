"""Find the cuneiform fragments that copy a known chapter."""
