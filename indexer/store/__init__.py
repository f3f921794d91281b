"""A workspace on disk: the database of what users keep, and the cache of arrays derived from it."""
