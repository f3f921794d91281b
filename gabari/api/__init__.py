"""The parts of `Workspace`, by topic."""
