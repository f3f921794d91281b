"""The searches: a chapter or a fragment goes in, and a ranked queue comes out."""
