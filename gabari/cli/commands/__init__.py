"""The commands. Each imports what it needs in its body, so that `--help` starts at once."""
