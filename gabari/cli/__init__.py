"""The `gabari` command. It parses options and prints; `Workspace` does the work."""
