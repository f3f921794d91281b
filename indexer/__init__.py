"""Documents, file formats, the workspace and the two index back ends."""
