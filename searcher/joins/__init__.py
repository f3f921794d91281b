"""Join suggestions: which other fragments may be pieces of the same tablet."""
