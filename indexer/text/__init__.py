"""Documents, their names, and the signs that they are written in."""
