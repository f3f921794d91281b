"""What any text looks like: fragments go in, and each of their signs comes out with its odds."""
